#pragma once

#include <array>

#include "probes/binary/byte_view.h"

// The headers of a Windows program or DLL, as in Microsoft's "PE Format".
namespace gpuvet::pe {

inline constexpr u64 header_pointer_at = 0x3c;
inline constexpr u32 signature = 0x4550;

struct FileHeader {
  u32 signature;
  u16 machine;
  u16 section_count;
  std::array<u32, 3> unused;
  u16 optional_header_size;
  u16 characteristics;
};

struct SectionHeader {
  std::array<char, 8> name;
  u32 memory_size;
  u32 address;
  u32 file_size;
  u32 file_offset;
  std::array<u32, 3> unused;
  u32 characteristics;
};

}  // namespace gpuvet::pe

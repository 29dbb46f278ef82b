#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "platform/host.h"
#include "probes/binary/byte_view.h"
#include "probes/binary/elf_format.h"

// The sections of an ELF or PE file, which is read in small pieces.
namespace gpuvet {

// Keeps the last piece, as headers often lie side by side.
class Window {
 public:
  explicit Window(const PieceReader& file) : file_(file) {}

  template <class T>
  std::optional<T> read(u64 at) {
    if (at < start_ || at - start_ > size_ || sizeof(T) > size_ - (at - start_)) {
      start_ = at;
      size_ = file_(at, bytes_);
    }
    return ByteView({bytes_.data(), size_}).read<T>(at - start_);
  }

 private:
  const PieceReader& file_;
  std::array<char, 256> bytes_{};
  u64 start_ = 0;
  std::size_t size_ = 0;
};

struct Extent {
  u64 at;
  u64 size;
};

// The first section of that name, which depends on the file's format.
std::optional<Extent> section_named(Window& file, std::string_view in_elf, std::string_view in_pe);

}  // namespace gpuvet

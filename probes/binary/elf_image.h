#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "probes/binary/byte_view.h"
#include "probes/binary/elf_format.h"

namespace gpuvet {

// What a sound ELF file of another kind is for, such as "32-bit x86"; nullopt for any other file.
std::optional<std::string> foreign_elf_machine(std::string_view bytes);

// An x86-64 ELF file as the loader sees it: through its segments, never its sections.
// It points into the bytes that it was parsed from.
class ElfImage {
 public:
  static Result<ElfImage> parse(std::string_view bytes);

  bool is_dynamic() const { return !dynamic_.empty(); }
  // The loader that a program names; empty for a library.
  std::string_view interpreter() const { return interpreter_; }
  const std::vector<std::string_view>& needed() const { return needed_; }
  std::optional<std::string_view> string_of(elf::Tag tag) const;
  std::optional<std::uint64_t> value_of(elf::Tag tag) const;
  bool binds_now() const;
  // Also true of a file that does not say, as the loader assumes.
  bool wants_executable_stack() const { return wants_executable_stack_; }

  // From the address that `tag` holds to the end of its segment; empty where there is none.
  ByteView table_of(elf::Tag tag) const;
  ByteView at_address(std::uint64_t address) const;
  std::optional<std::string_view> string_at(std::uint64_t offset) const {
    return strings_.c_string(offset);
  }

 private:
  Status read_segments(const elf::Header& header);
  Status read_dynamic(const elf::Segment& segment);

  bool wants_executable_stack_ = true;
  ByteView file_;
  ByteView strings_;
  std::string_view interpreter_;
  std::vector<elf::Segment> loads_;
  std::vector<elf::DynamicEntry> dynamic_;
  std::vector<std::string_view> needed_;
};

}  // namespace gpuvet

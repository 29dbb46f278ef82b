#include "probes/binary/fatbin.h"

#include "core/facts/architecture.h"
#include "probes/binary/elf_format.h"
#include "probes/binary/library_names.h"
#include "tests/fuzz/machines.h"

namespace gpuvet::fuzz {
namespace {

std::string fatbin_entry(std::uint16_t kind, std::uint32_t architecture, std::uint64_t flags) {
  using u64 = std::uint64_t;
  constexpr std::uint32_t header_size = 48;
  constexpr std::uint32_t code_version = 8 << 16 | 4;
  return little_endian(kind, std::uint16_t{0x101}, header_size, u64{8}, u64{0}, code_version,
                       architecture, u64{0}, flags) +
         "the code";
}

std::string fatbin_of(const std::string& entries) {
  return little_endian(0xba55ed50U, std::uint16_t{1}, std::uint16_t{16},
                       std::uint64_t{entries.size()}) +
         entries;
}

std::string in_elf_section(std::string_view content, std::string name = ".nv_fatbin") {
  using u64 = std::uint64_t;
  const auto section = [](u64 offset, u64 size) {
    return little_endian(0U, 1U, u64{0}, u64{0}, offset, size, u64{0}, u64{0}, u64{0});
  };
  name.resize(16);
  constexpr u64 name_at = 192;
  return little_endian(elf::Header{.magic = elf::magic,
                                   .word_class = elf::class_64,
                                   .sections_at = sizeof(elf::Header),
                                   .section_size = 64,
                                   .section_count = 2,
                                   .section_names = 1}) +
         section(name_at + name.size(), content.size()) + section(name_at, name.size()) + name +
         std::string(content);
}

std::string in_pe_section(const std::string& content) {
  const auto size = static_cast<std::uint32_t>(content.size());
  const std::string header = little_endian(64U, 0x4550U, std::uint16_t{0x8664}, std::uint16_t{1});
  return "MZ" + std::string(58, '\0') + header + std::string(16, '\0') + ".nv_fatb" +
         little_endian(size, 0U, size, 128U) + std::string(16, '\0') + content;
}

PieceReader pieces_of(std::string_view bytes) {
  return [bytes](std::uint64_t at, std::span<char> into) {
    return at < bytes.size() ? bytes.copy(into.data(), into.size(), at) : 0;
  };
}

bool read_library_names(std::string_view bytes) {
  std::uint64_t budget = 1 << 20;
  return !library_names_in(pieces_of(bytes), budget).empty();
}

bool read_fatbins(std::string_view bytes) {
  const auto code = read_gpu_code(pieces_of(bytes));
  if (!code) return false;
  for (const auto* names : {&code->cubins, &code->ptx}) {
    for (const auto& name : *names) {
      const auto architecture = Architecture::parse(name);
      require(architecture && name.ends_with(architecture->name("_")),
              "the rules can read every architecture's name");
    }
  }
  return code->complete && code->groups.size() == 2;
}

}  // namespace

std::vector<Case> fatbin_cases() {
  const std::string fatbins = fatbin_of(fatbin_entry(2, 86, 0) + fatbin_entry(1, 90, 0)) +
                              std::string(8, '\0') + fatbin_of(fatbin_entry(2, 90, 0x100000));
  return {{"ELF", in_elf_section(fatbins), read_fatbins},
          {"PE", in_pe_section(fatbins), read_fatbins},
          {"constants",
           in_elf_section(text::replace_all("a|libcublas.so.12|x.dll|", "|", {"\0", 1}), ".rodata"),
           read_library_names},
          {"section", fatbins,
           [](std::string_view section) { return read_fatbins(in_elf_section(section)); }}};
}

}  // namespace gpuvet::fuzz

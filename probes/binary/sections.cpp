#include "probes/binary/sections.h"

#include <algorithm>
#include <vector>

#include "probes/binary/pe_format.h"

namespace gpuvet {
namespace {

struct ElfSection {
  u32 name;
  u32 type;
  std::array<u64, 2> unused;
  u64 offset;
  u64 size;
  std::array<u64, 3> rest;
};

constexpr u32 elf_no_bits = 8;
constexpr u16 most_sections_read = 4096;

template <std::size_t Size>
std::string_view up_to_nul(const std::array<char, Size>& bytes) {
  const std::string_view all(bytes.data(), Size);
  return all.substr(0, all.find('\0'));
}

std::optional<Extent> elf_section(Window& file, const elf::Header& header, std::string_view name) {
  if (header.word_class != elf::class_64 || header.section_size != sizeof(ElfSection)) {
    return std::nullopt;
  }
  const auto section_at = [&](u16 index) {
    return file.read<ElfSection>(header.sections_at + index * sizeof(ElfSection));
  };
  const auto names = section_at(header.section_names);
  std::vector<ElfSection> sections;
  for (u16 index = 0; names && index < std::min(header.section_count, most_sections_read);
       ++index) {
    if (const auto section = section_at(index)) sections.push_back(*section);
  }
  const auto is_named = [&](const ElfSection& section) {
    for (std::size_t i = 0; i <= name.size(); ++i) {
      if (file.read<char>(names->offset + section.name + i) != (i < name.size() ? name[i] : '\0'))
        return false;
    }
    return true;
  };
  for (const ElfSection& section : sections) {
    if (section.type != elf_no_bits && is_named(section))
      return Extent{section.offset, section.size};
  }
  return std::nullopt;
}

std::optional<Extent> pe_section(Window& file, std::string_view name) {
  const u64 start = file.read<u32>(pe::header_pointer_at).value_or(0);
  const auto header = file.read<pe::FileHeader>(start);
  if (!header || header->signature != pe::signature) return std::nullopt;
  const u64 table = start + sizeof(pe::FileHeader) + header->optional_header_size;
  for (u16 index = 0; index < std::min(header->section_count, most_sections_read); ++index) {
    const auto section = file.read<pe::SectionHeader>(table + index * sizeof(pe::SectionHeader));
    if (section && up_to_nul(section->name) == name) {
      return Extent{section->file_offset, std::min(section->memory_size, section->file_size)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Extent> section_named(Window& file, std::string_view in_elf, std::string_view in_pe) {
  const auto header = file.read<elf::Header>(0);
  if (!header) return std::nullopt;
  if (header->magic == elf::magic) return elf_section(file, *header, in_elf);
  if (header->magic[0] == 'M' && header->magic[1] == 'Z') return pe_section(file, in_pe);
  return std::nullopt;
}

}  // namespace gpuvet

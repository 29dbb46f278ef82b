#include "probes/binary/elf_image.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/lists.h"

namespace gpuvet {
namespace {

constexpr std::size_t max_dynamic_entries = 4096;
constexpr std::size_t max_segments = 256;

Error not_elf(std::string_view bytes) {
  if (bytes.empty()) return {"it is empty"};
  if (bytes.starts_with("MZ")) return {"it is a Windows file, not an ELF file"};
  if (bytes.starts_with("\x7f")) return {"it is cut short: its header is incomplete"};
  return {"it is not an ELF file"};
}

}  // namespace

std::optional<std::string> foreign_elf_machine(std::string_view bytes) {
  const auto header = ByteView(bytes).read<elf::Header>(0);
  if (!header || header->magic != elf::magic) return std::nullopt;
  if (header->word_class == elf::class_64 && header->machine == elf::machine_x86_64) {
    return std::nullopt;
  }
  const std::map<int, std::string> names{{3, "x86"},  {21, "POWER"}, {40, "ARM"},
                                         {62, "x86"}, {183, "ARM"},  {243, "RISC-V"}};
  const auto name = names.find(header->machine);
  return fmt::format("{}-bit {}", header->word_class == elf::class_64 ? 64 : 32,
                     name != names.end() ? name->second : fmt::format("type {}", header->machine));
}

Result<ElfImage> ElfImage::parse(std::string_view bytes) {
  ElfImage image;
  image.file_ = ByteView(bytes);
  const auto header = image.file_.read<elf::Header>(0);
  if (!header || header->magic != elf::magic) return not_elf(bytes);
  if (const auto machine = foreign_elf_machine(bytes)) return Error{"it is for " + *machine};
  if (header->type != elf::type_shared && header->type != elf::type_executable) {
    return Error{"it is neither a shared library nor a program"};
  }
  if (header->byte_order != elf::little_endian || header->segment_size != sizeof(elf::Segment) ||
      header->segment_count > max_segments) {
    return Error{"its ELF header is not valid"};
  }
  if (const Status status = image.read_segments(*header); !status) return status.error();
  if (header->type == elf::type_shared && !image.is_dynamic()) {
    return Error{"it has no dynamic section"};
  }
  return image;
}

Status ElfImage::read_segments(const elf::Header& header) {
  const auto table = file_.slice(header.segments_at, header.segment_count * sizeof(elf::Segment));
  if (!table) return Error{"it is cut short: its segment table is incomplete"};
  std::optional<elf::Segment> dynamic;
  std::uint64_t needed_size = 0;
  for (std::uint64_t index = 0; const auto segment = table->entry<elf::Segment>(index); ++index) {
    if (segment->type == elf::dynamic) dynamic = segment;
    if (segment->type == elf::stack)
      wants_executable_stack_ = (segment->flags & elf::segment_executable) != 0;
    if (segment->type == elf::interpreter) {
      interpreter_ = file_.c_string(segment->offset).value_or("");
    }
    if (segment->type != elf::load || segment->file_size == 0) continue;
    if (segment->file_size > UINT64_MAX - segment->offset) return Error{"a segment is not valid"};
    needed_size = std::max(needed_size, segment->offset + segment->file_size);
    loads_.push_back(*segment);
  }
  if (needed_size > file_.size()) {
    return Error{fmt::format("it is cut short: it has {} bytes, and its header needs {}",
                             file_.size(), needed_size)};
  }
  return dynamic ? read_dynamic(*dynamic) : Done{};
}

Status ElfImage::read_dynamic(const elf::Segment& segment) {
  const ByteView table = at_address(segment.address);
  while (true) {
    const auto entry = table.entry<elf::DynamicEntry>(dynamic_.size());
    if (!entry || dynamic_.size() > max_dynamic_entries) {
      return Error{"its dynamic section is not valid"};
    }
    if (entry->tag == elf::Tag::end) break;
    dynamic_.push_back(*entry);
  }
  strings_ = table_of(elf::Tag::strings);
  for (const elf::DynamicEntry& entry : dynamic_) {
    if (entry.tag != elf::Tag::needed) continue;
    const auto name = string_at(entry.value);
    if (!name || name->empty()) return Error{"its list of needed libraries is not valid"};
    needed_.push_back(*name);
  }
  return Done{};
}

std::optional<std::uint64_t> ElfImage::value_of(elf::Tag tag) const {
  const auto* entry = find_by(dynamic_, &elf::DynamicEntry::tag, tag);
  return entry != nullptr ? std::optional(entry->value) : std::nullopt;
}

std::optional<std::string_view> ElfImage::string_of(elf::Tag tag) const {
  const auto offset = value_of(tag);
  return offset ? string_at(*offset) : std::nullopt;
}

bool ElfImage::binds_now() const {
  return value_of(elf::Tag::bind_now) ||
         (value_of(elf::Tag::flags).value_or(0) & elf::flag_bind_now) != 0 ||
         (value_of(elf::Tag::flags_1).value_or(0) & elf::flag_1_now) != 0;
}

ByteView ElfImage::table_of(elf::Tag tag) const {
  const auto address = value_of(tag);
  return address ? at_address(*address) : ByteView();
}

ByteView ElfImage::at_address(std::uint64_t address) const {
  for (const elf::Segment& segment : loads_) {
    if (address < segment.address || address - segment.address >= segment.file_size) continue;
    const std::uint64_t into = address - segment.address;
    return file_.slice(segment.offset + into, segment.file_size - into).value_or(ByteView());
  }
  return {};
}

}  // namespace gpuvet

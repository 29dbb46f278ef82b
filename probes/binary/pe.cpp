#include "probes/binary/pe.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "probes/binary/pe_format.h"

// The layouts are those of Microsoft's "PE Format".
namespace gpuvet {
namespace {

struct ImportEntry {
  u32 lookup_table;
  std::array<u32, 2> unused;
  u32 name;
  u32 address_table;
};

struct DelayImportEntry {
  u32 attributes;
  u32 name;
  u32 handle;
  u32 address_table;
  u32 lookup_table;
  std::array<u32, 3> unused;
};

struct ExportHeader {
  std::array<u32, 4> unused;
  u32 first_ordinal;
  u32 address_count;
  u32 name_count;
  u32 addresses;
  u32 names;
  u32 indices;
};

struct ResourceEntry {
  u32 id;
  u32 offset;
};

enum DirectoryIndex { exported = 0, imported = 1, resources = 2, delay_imported = 13 };

constexpr u32 directory_count = 16;
constexpr u16 magic_32 = 0x10b;
constexpr u16 magic_64 = 0x20b;
constexpr u16 dll_flag = 0x2000;
constexpr u32 writable_flag = 0x80000000;

// Far above any real file. They keep a crafted one, whose tables overlap, from taking for ever.
constexpr std::size_t most_sections = 256;
constexpr std::size_t most_dlls = 4096;
constexpr std::size_t most_symbols = std::size_t{1} << 18;
constexpr u64 longest_name = 8192;

// The entry `id` of a resource folder, or its first; as an offset from the start of the resources.
std::optional<u32> resource_child(ByteView all, u32 folder, std::optional<u32> id) {
  constexpr u32 folder_flag = 0x80000000;
  const ByteView entries = all.from(u64{folder} + 16).value_or(ByteView());
  const u32 total = u32{all.read<u16>(u64{folder} + 12).value_or(0)} +
                    all.read<u16>(u64{folder} + 14).value_or(0);
  for (u32 index = 0; index < total; ++index) {
    const auto entry = entries.entry<ResourceEntry>(index);
    if (!entry) break;
    if (!id || entry->id == *id) return entry->offset & ~folder_flag;
  }
  return std::nullopt;
}

// The top-level imports of both kinds differ only in layout.
struct ImportTables {
  u32 name;
  u32 symbols;
};

std::optional<ImportTables> import_entry(ByteView table, std::size_t index, bool delayed) {
  if (delayed) {
    const auto entry = table.entry<DelayImportEntry>(index);
    if (!entry) return std::nullopt;
    // Visual C++ 6 wrote absolute addresses, and left this bit clear.
    if ((entry->attributes & 1) == 0) return ImportTables{};
    return ImportTables{entry->name, entry->lookup_table};
  }
  const auto entry = table.entry<ImportEntry>(index);
  if (!entry) return std::nullopt;
  return ImportTables{entry->name,
                      entry->lookup_table != 0 ? entry->lookup_table : entry->address_table};
}

// "other.function" or "other.#12". The DLL's name may hold dots of its own.
PeExport forwarded_to(std::string_view target) {
  const auto dot = target.rfind('.');
  if (dot == std::string_view::npos) return {};
  PeExport forward{std::string(target.substr(0, dot)), {target.substr(dot + 1)}};
  if (!text::contains(forward.forwarded_dll, ".")) forward.forwarded_dll += ".dll";
  if (forward.forwarded_symbol.name.starts_with('#')) {
    const auto ordinal = text::to_integer(target.substr(dot + 2)).value_or(0);
    forward.forwarded_symbol = {.ordinal = static_cast<u16>(ordinal)};
  }
  return forward;
}

}  // namespace

std::string describe(PeMachine machine) {
  switch (machine) {
    case PeMachine::x86:
      return "32-bit x86";
    case PeMachine::x64:
      return "x86-64";
    case PeMachine::arm:
      return "32-bit ARM";
    case PeMachine::arm64:
      return "ARM64";
  }
  return fmt::format("machine type 0x{:x}", static_cast<u16>(machine));
}

Result<PeFile> PeFile::open(const Host& host, const std::string& path) {
  auto file = host.map(path);
  if (!file) return Error{"it cannot be read: " + file.error().message};
  return parse(*std::move(file));
}

Result<PeFile> PeFile::parse(MappedFile file) {
  if (file.bytes.empty()) return Error{"it is empty"};
  if (file.bytes.starts_with("\177ELF")) return Error{"it is a Linux file"};
  if (!has_magic(file.bytes)) return Error{"it is not a Windows program or DLL"};
  PeFile pe;
  pe.file_ = std::move(file);
  if (const Status status = pe.read_headers(); !status) return status.error();
  if (!pe.read_imports(false)) return Error{"its import table is damaged"};
  if (!pe.read_exports()) return Error{"its export table is damaged"};
  // Windows does not look at this table when it loads the file.
  (void)pe.read_imports(true);
  return pe;
}

Status PeFile::read_headers() {
  const ByteView all(file_.bytes);
  const Error cut_short{"it is cut short inside its headers"};
  const auto start = all.read<u32>(pe::header_pointer_at);
  const auto header = start ? all.read<pe::FileHeader>(*start) : std::nullopt;
  if (!header) return cut_short;
  if (header->signature != pe::signature) return Error{"it has no PE header"};
  const u64 optional_start = u64{*start} + sizeof(pe::FileHeader);
  const auto optional = all.slice(optional_start, header->optional_header_size);
  if (!optional) return cut_short;
  const u16 magic = optional->read<u16>(0).value_or(0);
  const u64 count_offset = magic == magic_64 ? 108 : 92;
  const auto listed = optional->read<u32>(count_offset);
  if ((magic != magic_32 && magic != magic_64) || !listed) return Error{"its headers are damaged"};

  machine_ = static_cast<PeMachine>(header->machine);
  is_dll_ = (header->characteristics & dll_flag) != 0;
  is_64_bit_ = magic == magic_64;
  linker_version_ = {*optional->read<std::uint8_t>(2), *optional->read<std::uint8_t>(3)};
  directories_.resize(directory_count);
  for (u32 index = 0; index < std::min(*listed, directory_count); ++index) {
    directories_[index] =
        optional->from(count_offset + 4)->entry<Directory>(index).value_or(Directory{});
  }
  return read_sections(optional_start + optional->size(), header->section_count);
}

Status PeFile::read_sections(u64 table, u16 count) {
  if (count > most_sections) return Error{"its headers are damaged"};
  const ByteView all(file_.bytes);
  u64 needed = 0;
  for (u16 index = 0; index < count; ++index) {
    const auto section = all.read<pe::SectionHeader>(table + index * sizeof(pe::SectionHeader));
    if (!section) return Error{"it is cut short inside its headers"};
    if ((section->characteristics & writable_flag) != 0) writable_bytes_ += section->memory_size;
    if (section->file_size == 0) continue;
    needed = std::max(needed, u64{section->file_offset} + section->file_size);
    if (const auto bytes = all.slice(section->file_offset, section->file_size)) {
      sections_.push_back({section->address, *bytes});
    }
  }
  if (needed <= all.size()) return Done{};
  return Error{fmt::format("it is cut short: it has {} of at least {} bytes", all.size(), needed)};
}

ByteView PeFile::at(u64 address) const {
  for (const Section& section : sections_) {
    if (address >= section.address && address - section.address < section.bytes.size()) {
      return *section.bytes.from(address - section.address);
    }
  }
  return {};
}

std::optional<std::string_view> PeFile::name_at(u64 address) const {
  const ByteView rest = at(address);
  return rest.slice(0, std::min(rest.size(), longest_name))->c_string(0);
}

bool PeFile::read_imports(bool delayed) {
  const u32 start = directories_[delayed ? delay_imported : imported].address;
  if (start == 0) return true;
  const ByteView table = at(start);
  for (std::size_t index = 0; index < most_dlls; ++index) {
    const auto entry = import_entry(table, index, delayed);
    if (!entry) return false;
    if (entry->name == 0) return true;
    PeImport import{.dll = name_at(entry->name).value_or(""), .delayed = delayed};
    if (import.dll.empty() || !read_symbols(entry->symbols, import.symbols)) return false;
    imports_.push_back(std::move(import));
  }
  return false;
}

bool PeFile::read_symbols(u32 table, std::vector<PeSymbol>& symbols) {
  const ByteView entries = at(table);
  const u64 by_ordinal = u64{1} << (is_64_bit_ ? 63 : 31);
  for (std::size_t index = 0; ++symbol_count_ < most_symbols; ++index) {
    const auto entry =
        is_64_bit_ ? entries.entry<u64>(index) : std::optional<u64>(entries.entry<u32>(index));
    if (!entry || *entry == 0) return entry.has_value();
    if ((*entry & by_ordinal) != 0) {
      symbols.push_back({.ordinal = static_cast<u16>(*entry)});
      continue;
    }
    const auto name = name_at(*entry + sizeof(u16));  // After the hint.
    if (!name || name->empty()) return false;
    symbols.push_back({*name});
  }
  return false;
}

bool PeFile::read_exports() {
  if (directories_[exported].address == 0) return true;
  const auto header = at(directories_[exported].address).read<ExportHeader>(0);
  if (!header) return false;
  const auto addresses = at(header->addresses).slice(0, header->address_count * sizeof(u32));
  const auto names = at(header->names).slice(0, header->name_count * sizeof(u32));
  const auto indices = at(header->indices).slice(0, header->name_count * sizeof(u16));
  if (!addresses || !names || !indices) return false;
  first_ordinal_ = header->first_ordinal;
  export_addresses_ = *addresses;
  export_names_ = *names;
  export_indices_ = *indices;
  return true;
}

// The names are sorted, and Windows searches them by halves too.
std::optional<u32> PeFile::export_index(const PeSymbol& symbol) const {
  if (symbol.name.empty()) return symbol.ordinal - first_ordinal_;
  for (u64 low = 0, high = export_names_.size() / sizeof(u32); low < high;) {
    const u64 middle = low + (high - low) / 2;
    const int order = name_at(*export_names_.entry<u32>(middle)).value_or("").compare(symbol.name);
    if (order == 0) return export_indices_.entry<u16>(middle);
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::nullopt;
}

std::optional<PeExport> PeFile::find_export(const PeSymbol& symbol) const {
  const auto index = export_index(symbol);
  const u32 address = index ? export_addresses_.entry<u32>(*index).value_or(0) : 0;
  if (address == 0) return std::nullopt;
  // An address inside the export table is a forwarder's text.
  const Directory& table = directories_[exported];
  if (address < table.address || address - table.address >= table.size) return PeExport{};
  return forwarded_to(name_at(address).value_or(""));
}

bool PeFile::is_from_wine() const {
  const std::string_view stub = file_.bytes.substr(0x40, 32);
  return stub.starts_with("Wine builtin DLL") || stub.starts_with("Wine placeholder DLL");
}

ByteView PeFile::version_resource() const {
  constexpr u32 version_type = 16;
  if (directories_[resources].address == 0) return {};
  const ByteView all = at(directories_[resources].address);
  const auto names = resource_child(all, 0, version_type);
  const auto languages = names ? resource_child(all, *names, std::nullopt) : std::nullopt;
  const auto leaf = languages ? resource_child(all, *languages, std::nullopt) : std::nullopt;
  const auto data = leaf ? all.read<Directory>(*leaf) : std::nullopt;
  return data ? at(data->address).slice(0, data->size).value_or(ByteView()) : ByteView();
}

std::optional<Version> PeFile::file_version() const {
  constexpr u32 fixed_info_signature = 0xfeef04bd;
  constexpr u64 fixed_info_offset = 40;  // After three numbers and the key VS_VERSION_INFO.
  const auto fixed = version_resource().read<std::array<u32, 4>>(fixed_info_offset);
  if (!fixed || (*fixed)[0] != fixed_info_signature) return std::nullopt;
  const auto high = [](u32 pair) { return static_cast<int>(pair >> 16); };
  const auto low = [](u32 pair) { return static_cast<int>(pair & 0xffff); };
  return Version{high((*fixed)[2]), low((*fixed)[2]), high((*fixed)[3]), low((*fixed)[3])};
}

// Characters outside ASCII become `?`: only version numbers and product names are read this way.
std::optional<std::string> PeFile::version_string(std::string_view key) const {
  const ByteView resource = version_resource();
  std::string wide_key("\1\0", 2);  // The type that precedes the key of a text value.
  for (const char c : key) wide_key += {c, '\0'};
  wide_key.append(2, '\0');
  const auto found = resource.text().find(wide_key);
  if (found == std::string_view::npos || found < sizeof(u16)) return std::nullopt;
  std::string value;
  const u64 start = (found + wide_key.size() + 3) / 4 * 4;
  const u64 length = *resource.read<u16>(found - sizeof(u16));
  for (u64 index = 0; index < length; ++index) {
    const u16 unit = resource.read<u16>(start + index * sizeof(u16)).value_or(0);
    if (unit == 0) break;
    value += unit < 0x80 ? static_cast<char>(unit) : '?';
  }
  return value;
}

}  // namespace gpuvet

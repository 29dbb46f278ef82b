#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "core/base/version.h"
#include "platform/host.h"
#include "probes/binary/byte_view.h"

namespace gpuvet {

enum class PeMachine : std::uint16_t { x86 = 0x14c, x64 = 0x8664, arm = 0x1c4, arm64 = 0xaa64 };

// "32-bit x86".
std::string describe(PeMachine machine);

struct PeSymbol {
  std::string_view name;  // Empty for an import by ordinal.
  std::uint16_t ordinal = 0;

  // The name, or "#242".
  std::string str() const {
    return name.empty() ? "#" + std::to_string(ordinal) : std::string(name);
  }
};

struct PeImport {
  std::string_view dll;
  bool delayed = false;
  std::vector<PeSymbol> symbols;
};

struct PeExport {
  // Both are set where the export is forwarded to another DLL.
  std::string forwarded_dll;
  PeSymbol forwarded_symbol;
};

// A Windows program or DLL. Its views point into the mapped file, which it keeps alive.
class PeFile {
 public:
  static bool has_magic(std::string_view bytes) { return bytes.starts_with("MZ"); }
  // An error says what is wrong with the file, such as that it is cut short.
  static Result<PeFile> parse(MappedFile file);
  static Result<PeFile> open(const Host& host, const std::string& path);

  std::string_view bytes() const { return file_.bytes; }
  PeMachine machine() const { return machine_; }
  bool is_dll() const { return is_dll_; }
  // For Microsoft's linker, this is the version of the toolset.
  const Version& linker_version() const { return linker_version_; }
  // One of the DLLs that Wine supplies in place of Microsoft's.
  bool is_from_wine() const;

  // Of its writable sections, for which Windows reserves memory in every process that loads it.
  std::uint64_t writable_bytes() const { return writable_bytes_; }

  const std::vector<PeImport>& imports() const { return imports_; }
  std::optional<PeExport> find_export(const PeSymbol& symbol) const;

  // From the version resource: the four numbers, and a string such as "FileDescription".
  std::optional<Version> file_version() const;
  std::optional<std::string> version_string(std::string_view key) const;

 private:
  struct Section {
    std::uint32_t address;
    ByteView bytes;
  };
  struct Directory {
    std::uint32_t address = 0;
    std::uint32_t size = 0;
  };

  Status read_headers();
  Status read_sections(std::uint64_t table, std::uint16_t count);
  bool read_imports(bool delayed);
  bool read_symbols(std::uint32_t table, std::vector<PeSymbol>& symbols);
  bool read_exports();
  std::optional<std::uint32_t> export_index(const PeSymbol& symbol) const;
  ByteView version_resource() const;
  // From an address in the loaded image to the end of its section; empty if it is in none.
  ByteView at(std::uint64_t address) const;
  std::optional<std::string_view> name_at(std::uint64_t address) const;

  MappedFile file_;
  PeMachine machine_ = PeMachine::x64;
  bool is_dll_ = false;
  bool is_64_bit_ = true;
  Version linker_version_;
  std::uint64_t writable_bytes_ = 0;
  std::vector<Section> sections_;
  std::vector<Directory> directories_;
  std::vector<PeImport> imports_;
  std::size_t symbol_count_ = 0;
  std::uint32_t first_ordinal_ = 0;
  ByteView export_addresses_;
  ByteView export_names_;
  ByteView export_indices_;
};

}  // namespace gpuvet

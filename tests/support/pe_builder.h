#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/base/version.h"

namespace gpuvet {

// A Windows DLL, built from named fields. A symbol written "#7" is an ordinal.
class Pe {
 public:
  Pe& needs(std::string dll, text::Strings symbols = {});
  Pe& delay_loads(std::string dll, text::Strings symbols = {});
  // Ordinals count from 1, in the order of these calls.
  Pe& exports(const text::Strings& names);
  Pe& forwards(std::string name, std::string target);
  Pe& version(Version numbers, std::string description = "");
  Pe& linker(Version toolset);
  Pe& x86();
  Pe& arm64();
  Pe& program();
  Pe& from_wine();
  // Makes its section writable, and this large in memory.
  Pe& reserving(std::uint32_t bytes);

  std::string bytes() const;
  operator std::string() const { return bytes(); }

  struct Import {
    std::string dll;
    text::Strings symbols;
  };
  struct Export {
    std::string name;
    std::string forwarded_to;
  };

 private:
  std::vector<Import> imports_;
  std::vector<Import> delay_imports_;
  std::vector<Export> exports_;
  Version version_;
  std::string description_;
  Version linker_{14, 29};
  std::uint16_t machine_ = 0x8664;
  bool is_dll_ = true;
  std::string stub_;
  std::uint32_t reserved_ = 0;
};

}  // namespace gpuvet

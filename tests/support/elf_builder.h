#pragma once

#include <cstdint>
#include <string>

#include "core/base/text.h"

namespace gpuvet {

// A shared library built from named fields. A symbol may be "name@VERSION"; one that is used may
// also be "name@VERSION@library".
struct Elf {
  text::Strings needs;
  std::string soname;
  std::string rpath;
  std::string runpath;
  text::Strings defines;
  text::Strings calls;  // Bound lazily where the loader may.
  text::Strings reads;  // Always bound at load.
  std::string code;     // The body of each defined symbol.
  std::uint16_t machine = 62;
  bool is_program = false;
  bool executable_stack = false;

  std::string bytes() const;
};

}  // namespace gpuvet

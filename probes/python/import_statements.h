#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.h"

namespace gpuvet {

// "import a.b" has no members. "from .a import b, c" has the module ".a".
struct ImportStatement {
  // `tried` is in a `try:` of the first column, and `main` under `if __name__ == "__main__":`.
  enum class Place { top, tried, main, nested };
  std::string module;
  text::Strings members;
  Place place = Place::top;

  // The module, and each member as if it were a module of that.
  text::Strings dotted_names() const;
};

// The imports of a Python source, in order. It is read by lines, and need not be valid.
std::vector<ImportStatement> import_statements(std::string_view source);

}  // namespace gpuvet

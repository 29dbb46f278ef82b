#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/text.h"

// The format of the catalogue's files. docs/architecture.md describes it.
namespace gpuvet {

struct Section {
  std::string_view kind;  // "code" of "[code driver-too-old]".
  std::string_view name;
  std::vector<std::pair<std::string_view, std::string>> values;  // A key may repeat.

  // Empty where the key is absent.
  std::string_view value(std::string_view key) const;
  text::Strings all(std::string_view key) const;
};

// The views point into `file`.
std::vector<Section> sections_in(std::string_view file);

// Those of all the files in catalog/entries.
const std::vector<Section>& catalog_sections();

}  // namespace gpuvet

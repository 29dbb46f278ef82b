#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/record/finding.h"

namespace gpuvet {

// A fix in words and, where it changes a search path, in the form that the model tries.
struct Fix {
  Fix(std::string words, std::vector<PathChange> path_changes = {})
      : text(std::move(words)), changes(std::move(path_changes)) {}
  Fix(const char* words) : text(words) {}

  void put_in(Finding& finding) const {
    finding.fix = text;
    finding.changes = changes;
  }

  std::string text;
  std::vector<PathChange> changes;
};

inline Fix without_search_folder(const std::string& folder) {
  return {"take " + folder + " out of LD_LIBRARY_PATH", {{PathChange::Kind::drop_folder, folder}}};
}

inline Fix without_preload(const std::string& file) {
  return {"take " + file + " out of LD_PRELOAD", {{PathChange::Kind::preload, ""}}};
}

inline constexpr const char* or_expect_cpu = "\nif the CPU is what you want, pass --expect cpu";

}  // namespace gpuvet

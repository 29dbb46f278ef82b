#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/version.h"

namespace gpuvet {

GPUVET_ENUM(Severity, error, warning, note)

// What a fix does to a search path, in a form that the model can try.
struct PathChange {
  // A folder goes into or out of LD_LIBRARY_PATH, or PATH on Windows.
  enum class Kind { add_folder, drop_folder, add_dll_folder, preload, remove_file };
  Kind kind = Kind::add_folder;
  std::string path;
};

struct Finding {
  std::string id;  // Permanent, kebab-case, and listed in docs/findings.md.
  Severity severity = Severity::error;
  std::string summary;
  std::vector<std::string> evidence;  // Lines, such as "found: ..." and "needed: ...".
  std::string fix;
  std::vector<std::string> stops;  // What fails because of this, as Check names.
  // These are not saved.
  std::vector<PathChange> changes;
  bool confirmed = false;               // A real step failed in the way that this predicts.
  std::optional<Version> driver_floor;  // The oldest driver that mends this, where one does.
  GPUVET_FIELDS(id, severity, summary, evidence, fix, stops)
};

// A finding's page under `explain`.
struct Explanation {
  std::string id;
  std::string severity;
  std::string meaning;
  std::string remedy;
  std::vector<std::string> messages;  // Error messages that it can lie behind.
  GPUVET_FIELDS(id, severity, meaning, remedy, messages)
};

using Findings = std::vector<Finding>;

}  // namespace gpuvet

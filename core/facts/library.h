#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/version.h"

namespace gpuvet {

// A file of the right name that the loader did not take.
struct OtherCopy {
  std::string path;
  std::string reason;  // Completes "not used: ...".
  GPUVET_FIELDS(path, reason)
};

struct Library {
  std::string name;
  std::optional<std::string> path;  // Absent where it is not found.
  std::string found_by;             // The search step, such as "RUNPATH"; or "not found".
  std::string needed_by;            // The path of the first file to ask for it.
  std::string package;              // The package that installed it.
  std::optional<Version> version;   // Known for NVIDIA's libraries.
  std::vector<OtherCopy> other_copies;
  bool unchecked = false;  // It has no path because it was not looked for; `found_by` says why.
  std::uint64_t commit_bytes = 0;  // Windows: the memory that each process must reserve for it.
  bool needs_new_runtime = false;  // Windows: it crashes with a msvcp140.dll older than 14.40.
  GPUVET_FIELDS(name, path, found_by, needed_by, package, version, other_copies, unchecked,
                commit_bytes, needs_new_runtime)
};

GPUVET_ENUM(LoadFault, not_found, damaged, wrong_machine, missing_version, missing_symbol,
            executable_stack)

// Why the loader would refuse a file.
struct LoadProblem {
  LoadFault fault = LoadFault::not_found;
  std::string library;                  // The name at fault; empty if no library is to blame.
  std::string path;                     // The copy at fault, where one was found.
  std::string found_by;                 // Why that copy was taken.
  std::vector<std::string> chain;       // Paths, from the first file loaded to the one that asks.
  std::string detail;                   // What is wrong with a file that is damaged or foreign.
  std::vector<std::string> symbols;     // The missing symbols or symbol versions.
  std::string package;                  // The package that owns, or should have provided, it.
  bool deleted = false;                 // `package` lists the file, and it is gone.
  std::string provider_hint;            // What provides it, where no installed package says.
  std::string requirement;              // What to install, where `package` is not installed.
  std::vector<OtherCopy> other_copies;  // Copies that would serve, or that are in their way.
  std::vector<std::string> searched;    // Windows: the steps of the search, such as "PATH".
  GPUVET_FIELDS(fault, library, path, found_by, chain, detail, symbols, package, deleted,
                provider_hint, requirement, other_copies, searched)
};

// A library that a package installed, and that is gone.
struct DeletedLibrary {
  std::string path;
  std::string package;
  GPUVET_FIELDS(path, package)
};

// What the loader model predicts for one process.
struct LoadPrediction {
  std::vector<Library> libraries;  // In load order.
  std::vector<LoadProblem> problems;
  std::vector<DeletedLibrary> replaced;  // Gone, but the loader finds another copy.
  std::vector<Library> rivals;  // Too old, and would be used if their package were imported first.
  GPUVET_FIELDS(libraries, problems, replaced, rivals)
};

}  // namespace gpuvet

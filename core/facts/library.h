#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/version.h"
#include "core/facts/search.h"

namespace gpuvet {

// A file of the right name that the loader did not take.
struct OtherCopy {
  std::string path;
  PassedOver why = PassedOver::none;
  std::string detail;            // The other machine, the error of reading it, or a link's target.
  std::optional<Search> winner;  // The steps that lead to the copy in use, and to this one.
  std::optional<Search> search;
  std::string reason;  // Words for these. Completes "not used: ...".
  GPUVET_FIELDS(path, reason, why, detail, winner, search)
};

struct Library {
  std::string name;
  std::optional<std::string> path;  // Absent where it is not found.
  Search search;
  std::string needed_by;           // The path of the first file to ask for it.
  std::string package;             // The package that installed it.
  std::optional<Version> version;  // Known for NVIDIA's libraries.
  std::vector<OtherCopy> other_copies;
  bool unchecked = false;  // It has no path because it was not looked for; `search` says why.
  std::uint64_t commit_bytes = 0;  // Windows: the memory that each process must reserve for it.
  bool needs_new_runtime = false;  // Windows: it crashes with a msvcp140.dll older than 14.40.
  std::string found_by;            // Words for `search`, such as "RUNPATH" or "not found".
  GPUVET_FIELDS(name, path, found_by, search, needed_by, package, version, other_copies, unchecked,
                commit_bytes, needs_new_runtime)
};

GPUVET_ENUM(LoadFault, not_found, damaged, wrong_machine, missing_version, missing_symbol,
            executable_stack)

// Why the loader would refuse a file.
struct LoadProblem {
  LoadFault fault = LoadFault::not_found;
  std::string library;                   // The name at fault; empty if no library is to blame.
  std::string path;                      // The copy at fault, where one was found.
  Search search;                         // Why that copy was taken.
  std::vector<std::string> chain;        // Paths, from the first file loaded to the one that asks.
  std::string detail;                    // What is wrong with a file that is damaged or foreign.
  std::vector<std::string> symbols;      // The missing symbols or symbol versions.
  std::string package;                   // The package that owns, or should have provided, it.
  bool deleted = false;                  // `package` lists the file, and it is gone.
  std::string requirement;               // What to install, where `package` is not installed.
  std::vector<OtherCopy> other_copies;   // Copies that would serve, or that are in their way.
  std::vector<std::string> other_names;  // Files of the same NVIDIA library, in any version.
  std::vector<SearchStep> steps;         // Windows: where the loader looked.
  bool in_32_bit_process = false;
  // Words.
  std::string found_by;
  std::string provider_hint;  // What provides a DLL, by its name.
  std::vector<std::string> searched;
  GPUVET_FIELDS(fault, library, path, found_by, search, chain, detail, symbols, package, deleted,
                provider_hint, requirement, other_copies, other_names, searched, steps,
                in_32_bit_process)

  // The package of the file that asks holds a copy, and may add its folder to the search.
  bool has_copy_in_package() const {
    return !other_copies.empty() && other_copies.front().why == PassedOver::in_package;
  }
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

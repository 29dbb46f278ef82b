#pragma once

#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/facts/framework.h"
#include "core/facts/library.h"
#include "core/facts/python.h"

namespace gpuvet {

// A module that is installed in the environment and loses to a copy from somewhere else.
struct Shadowing {
  std::string module;
  SearchFolder folder;  // The winner's.
  Framework hidden;     // As it would be if it won, without its libraries.
  std::string origin;   // Words for the source of `folder`.
  GPUVET_FIELDS(module, origin, folder, hidden)
};

// Another interpreter that the user may be using without knowing it.
struct OtherPython {
  enum class Role { installed, pip, kernel, application };
  Role role = Role::installed;
  std::string name;  // Of a kernel; the path of pip; or words for `discovery`.
  std::string interpreter;
  Discovery discovery = Discovery::none;
  bool exists = true;
  bool is_checked_one = false;
  std::vector<std::string> modules;  // The frameworks that it has.
  GPUVET_FIELDS(role, name, interpreter, discovery, exists, is_checked_one, modules)
};
constexpr std::string_view value_names(OtherPython::Role) {
  return "installed, pip, kernel, application";
}

// Packages that install the same file, so that removing one breaks the other.
struct Twins {
  std::vector<Package> packages;
  std::string file;
  std::string on_disk;  // The package whose hash that file has; empty where that cannot be told.
  GPUVET_FIELDS(packages, file, on_disk)
};

// A package that is installed while the module that it provides is gone.
struct MissingModule {
  std::string module;
  DeletedLibrary example;
  GPUVET_FIELDS(module, example)
};

// The folder of a package, with nothing in it that Python could import.
struct HollowFolder {
  std::string module;  // Empty for a folder of the search path.
  std::string path;
  bool is_forbidden = false;
  GPUVET_FIELDS(module, path, is_forbidden)
};

// What an earlier release of a framework left behind.
struct Leftovers {
  std::string module;
  std::vector<Package> releases;       // Registered beside the release whose files are there.
  std::vector<std::string> libraries;  // Loaded from its folder, and listed by no package.
  std::vector<std::string> folders;    // Set aside by pip, under a name such as ~addle.
  GPUVET_FIELDS(module, releases, libraries, folders)
};

// A framework that gets other libraries when another one is imported before it.
struct OrderEffect {
  std::string first;           // The other's module.
  std::vector<Library> taken;  // From the other, in place of its own.
  Framework second;            // As it is then.
  GPUVET_FIELDS(first, taken, second)
};

// What lies around the checked frameworks, and may get in their way.
struct Surroundings {
  std::vector<Shadowing> shadowings;
  std::vector<std::string> in_working_folder;    // Files and folders named like a framework.
  std::vector<std::string> without_native_part;  // Those of them that lack the installed one's.
  std::vector<HollowFolder> hollow;
  std::vector<OtherPython> other_pythons;
  std::vector<Twins> twins;
  std::vector<MissingModule> gutted;  // The name is released.
  std::vector<Leftovers> leftovers;
  std::vector<OrderEffect> order_effects;
  std::vector<Library> openmp_runtimes;  // Intel's and LLVM's, which refuse to share a process.
  GPUVET_FIELDS(shadowings, in_working_folder, other_pythons, twins, gutted, leftovers,
                order_effects, openmp_runtimes, without_native_part, hollow)
};

}  // namespace gpuvet

#pragma once

#include <optional>
#include <string>

#include "diagnosis/remedies/remedy.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// "cu124", or "cpu" for no CUDA.
std::string build_tag(const std::optional<Version>& cuda);
// Where PyTorch publishes the builds with that tag.
std::string pytorch_index(const std::string& tag);

// Commands that change the user's environment, for its installer and the user's shell.
class Installer {
 public:
  // The situation has a Python.
  explicit Installer(const Situation& situation)
      : python_(*situation.python), shell_(situation.machine.shell) {}

  // Puts back the files of an installed package, and changes nothing else.
  Remedy reinstall(const std::string& package_name) const;
  Remedy reinstall(const Package& package) const;
  // `installer` is that of the package which needs it: pip and conda do not mix well.
  Remedy install(const text::Strings& arguments, const std::string& installer = "") const;
  // Builds it from source, against what is installed.
  Remedy compile(const std::string& package_name, const std::string& installer = "") const;
  // The same with the variable that its traits name. `version` is a range, or empty for the newest.
  Remedy compile(const PackageTraits& traits, const std::string& version, bool against_torch) const;
  // To a release in `range`, or to the newest where that is empty.
  Remedy change_version(const std::string& package_name, const std::string& range) const;
  Remedy uninstall(const std::string& package_name) const;
  // With the program that made the environment.
  Remedy conda_install(const text::Strings& arguments) const;
  // Without what depends on them, and without what only they asked for, which may be Python itself.
  Remedy conda_remove(const text::Strings& names) const;

 private:
  std::string pip(const char* verb, const text::Strings& arguments, bool with_uv) const;
  std::string conda(const char* verb, const text::Strings& arguments) const;

  const PythonEnvironment& python_;
  Shell shell_;
};

}  // namespace gpuvet

#pragma once

#include <optional>
#include <string>

#include "core/base/text.h"
#include "core/facts/python.h"

namespace gpuvet {

// The command that sets a variable in that shell.
std::string set_variable(Shell shell, const std::string& name, const std::string& value);

// "cu124", or "cpu" for no CUDA.
std::string build_tag(const std::optional<Version>& cuda);
// Where PyTorch publishes the builds with that tag.
std::string pytorch_index(const std::string& tag);

// Commands that change the user's environment, for its installer and the user's shell.
class InstallCommands {
 public:
  InstallCommands(const PythonEnvironment& python, Shell shell) : python_(python), shell_(shell) {}

  // Puts back the files of an installed package, and changes nothing else.
  std::string reinstall(const std::string& package_name) const;
  std::string reinstall(const Package& package) const;
  // `installer` is that of the package which needs it: pip and conda do not mix well.
  std::string install(const text::Strings& arguments, const std::string& installer = "") const;
  // Builds it from source, against what is installed.
  std::string compile(const std::string& package_name, const std::string& installer = "") const;
  std::string uninstall(const std::string& package_name) const;
  // With the program that made the environment.
  std::string conda(const std::string& verb, const text::Strings& arguments) const;

 private:
  std::string pip(const std::string& verb, const text::Strings& arguments, bool with_uv) const;

  const PythonEnvironment& python_;
  Shell shell_;
};

}  // namespace gpuvet

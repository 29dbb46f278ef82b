#include "diagnosis/rules/install_commands.h"

#include <fmt/core.h>

#include "core/base/lists.h"
#include "core/base/shell.h"

namespace gpuvet {

std::string set_variable(Shell shell, const std::string& name, const std::string& value) {
  if (shell == Shell::cmd) return "set " + shell::quote(shell, name + "=" + value);
  if (shell == Shell::posix) return fmt::format("export {}={}", name, shell::quote(shell, value));
  return fmt::format("$env:{} = '{}'", name, text::replace_all(value, "'", "''"));
}

std::string build_tag(const std::optional<Version>& cuda) {
  return cuda ? fmt::format("cu{}{}", cuda->major(), cuda->minor()) : "cpu";
}

std::string pytorch_index(const std::string& tag) {
  return "https://download.pytorch.org/whl/" + tag;
}

std::string InstallCommands::pip(const std::string& verb, const text::Strings& arguments,
                                 bool with_uv) const {
  // uv's environments have no pip.
  text::Strings words = with_uv || python_.kind == EnvironmentKind::uv
                            ? text::Strings{"uv", "pip", verb, "--python", python_.interpreter}
                            : text::Strings{python_.interpreter, "-m", "pip", verb};
  append(words, arguments);
  return shell::command(shell_, words);
}

std::string InstallCommands::conda(const std::string& verb, const text::Strings& arguments) const {
  text::Strings words{python_.conda_program.empty() ? "conda" : python_.conda_program, verb, "-p",
                      python_.base_prefix};
  append(words, arguments);
  return shell::command(shell_, words);
}

std::string InstallCommands::reinstall(const std::string& package_name) const {
  const Package* package = find_by(python_.packages, &Package::name, package_name);
  if (package == nullptr) return install({"--force-reinstall", package_name});
  return reinstall(*package);
}

std::string InstallCommands::reinstall(const Package& package) const {
  if (package.installer == "conda") {
    const std::string channel = package.channel.empty() ? "" : package.channel + "::";
    return conda("install", {"--force-reinstall",
                             channel + package.name + "=" + package.version + "=" + package.build});
  }
  text::Strings arguments{"--force-reinstall", "--no-deps", package.name + "==" + package.version};
  // A build such as 2.5.1+cu124 is only on PyTorch's own index.
  const auto plus = package.version.find('+');
  const std::string variant = plus == std::string::npos ? "" : package.version.substr(plus + 1);
  if (package.name.starts_with("torch") && (variant.starts_with("cu") || variant == "cpu")) {
    append(arguments, {"--index-url", pytorch_index(variant)});
  }
  return pip("install", arguments, package.installer == "uv");
}

std::string InstallCommands::install(const text::Strings& arguments,
                                     const std::string& installer) const {
  if (installer != "conda") return pip("install", arguments, installer == "uv");
  text::Strings from_conda_forge{"-c", "conda-forge"};
  append(from_conda_forge, arguments);
  return conda("install", from_conda_forge);
}

std::string InstallCommands::compile(const std::string& package_name,
                                     const std::string& installer) const {
  return install({"--force-reinstall", "--no-deps", "--no-build-isolation", "--no-cache-dir",
                  "--no-binary", package_name, package_name},
                 installer);
}

std::string InstallCommands::uninstall(const std::string& package_name) const {
  const Package* package = find_by(python_.packages, &Package::name, package_name);
  const std::string installer = package != nullptr ? package->installer : "";
  if (installer == "conda") return conda("remove", {"--force", package_name});
  return pip("uninstall", {package_name}, installer == "uv");
}

}  // namespace gpuvet

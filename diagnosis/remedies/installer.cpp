#include "diagnosis/remedies/installer.h"

#include "core/base/shell.h"

namespace gpuvet {
namespace {

Remedy plain(RemedyKind kind, const Words& text, std::string command) {
  return Remedy(
      Action{.kind = kind, .text = text, .command = std::move(command), .is_plain = true});
}

Words install_with(const char* program) { return say("installer.install", {{"program", program}}); }
Words removal_of(const text::Strings& names) {
  return say("installer.uninstall", {{"packages", list_of(Joint::all, names)}});
}

}  // namespace

std::string build_tag(const std::optional<Version>& cuda) {
  return cuda ? "cu" + std::to_string(cuda->major()) + std::to_string(cuda->minor()) : "cpu";
}

std::string pytorch_index(const std::string& tag) {
  return "https://download.pytorch.org/whl/" + tag;
}

std::string Installer::pip(const char* verb, const text::Strings& arguments, bool with_uv) const {
  // uv's environments have no pip.
  text::Strings words = with_uv || python_.kind == EnvironmentKind::uv
                            ? text::Strings{"uv", "pip", verb, "--python", python_.interpreter}
                            : text::Strings{python_.interpreter, "-m", "pip", verb};
  append(words, arguments);
  return shell::command(shell_, words);
}

std::string Installer::conda(const char* verb, const text::Strings& arguments) const {
  text::Strings words{python_.conda_program.empty() ? "conda" : python_.conda_program, verb, "-p",
                      python_.base_prefix};
  append(words, arguments);
  return shell::command(shell_, words);
}

Remedy Installer::conda_install(const text::Strings& arguments) const {
  return plain(RemedyKind::install, install_with("conda"), conda("install", arguments));
}

Remedy Installer::conda_remove(const text::Strings& names) const {
  text::Strings arguments{"--force"};
  append(arguments, names);
  return plain(RemedyKind::uninstall, removal_of(names), conda("remove", arguments));
}

Remedy Installer::reinstall(const std::string& package_name) const {
  const Package* package = find_by(python_.packages, &Package::name, package_name);
  return package != nullptr ? reinstall(*package) : install({"--force-reinstall", package_name});
}

Remedy Installer::reinstall(const Package& package) const {
  const Words words = say("installer.reinstall", {{"package", package.name}});
  if (package.installer == "conda") {
    const std::string channel = package.channel.empty() ? "" : package.channel + "::";
    return plain(
        RemedyKind::install, words,
        conda("install", {"--force-reinstall",
                          channel + package.name + "=" + package.version + "=" + package.build}));
  }
  text::Strings arguments{"--force-reinstall", "--no-deps", package.name + "==" + package.version};
  // A build such as 2.5.1+cu124 is only on PyTorch's own index.
  const auto plus = package.version.find('+');
  const std::string variant = plus == std::string::npos ? "" : package.version.substr(plus + 1);
  if (package.name.starts_with("torch") && (variant.starts_with("cu") || variant == "cpu")) {
    append(arguments, {"--index-url", pytorch_index(variant)});
  }
  return plain(RemedyKind::install, words, pip("install", arguments, package.installer == "uv"));
}

Remedy Installer::install(const text::Strings& arguments, const std::string& installer) const {
  if (installer != "conda") {
    return plain(RemedyKind::install, install_with("pip"),
                 pip("install", arguments, installer == "uv"));
  }
  text::Strings from_conda_forge{"-c", "conda-forge"};
  append(from_conda_forge, arguments);
  return conda_install(from_conda_forge);
}

Remedy Installer::compile(const std::string& package_name, const std::string& installer) const {
  return install({"--force-reinstall", "--no-deps", "--no-build-isolation", "--no-cache-dir",
                  "--no-binary", package_name, package_name},
                 installer);
}

Remedy Installer::compile(const PackageTraits& traits, const std::string& version,
                          bool against_torch) const {
  const std::string& name = traits.distributions.front();
  const std::string& variable = traits.build_variable;
  text::Strings arguments{"--force-reinstall", "--no-deps", "--no-cache-dir",
                          "--no-binary",       name,        name + version};
  if (against_torch) arguments.insert(arguments.begin() + 2, "--no-build-isolation");
  const auto equals = variable.find('=');
  if (equals == std::string::npos) return install(arguments);
  return set_variable(shell_, variable.substr(0, equals), variable.substr(equals + 1))
      .then(install(arguments));
}

Remedy Installer::change_version(const std::string& package_name, const std::string& range) const {
  const Package* package = find_by(python_.packages, &Package::name, package_name);
  const std::string installer = package != nullptr ? package->installer : "";
  if (!range.empty()) return install({package_name + range}, installer);
  if (installer == "conda")
    return plain(RemedyKind::install, install_with("conda"), conda("update", {package_name}));
  return install({"--upgrade", package_name}, installer);
}

Remedy Installer::uninstall(const std::string& package_name) const {
  const Package* package = find_by(python_.packages, &Package::name, package_name);
  const std::string installer = package != nullptr ? package->installer : "";
  if (installer == "conda") return conda_remove({package_name});
  return plain(RemedyKind::uninstall, removal_of({package_name}),
               pip("uninstall", {package_name}, installer == "uv"));
}

}  // namespace gpuvet

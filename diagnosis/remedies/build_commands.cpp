#include "diagnosis/remedies/build_commands.h"

#include <utility>

#include "catalog/tables/torch_releases.h"
#include "diagnosis/remedies/installer.h"

namespace gpuvet {
namespace {

// torchvision and torchaudio work with one build of PyTorch only.
std::vector<std::pair<std::string, std::string>> torch_family(const Situation& situation,
                                                              const KnownBuild& build) {
  std::vector<std::pair<std::string, std::string>> family{
      {build.is_conda() ? "pytorch" : "torch", build.version.str()}};
  if (const auto release = torch_release(build.version)) {
    if (situation.installed("torchvision") != nullptr)
      family.emplace_back("torchvision", release->torchvision);
    if (situation.installed("torchaudio") != nullptr)
      family.emplace_back("torchaudio", release->torchaudio);
  }
  return family;
}

text::Strings conda_packages_among(const Situation& situation, text::Strings names) {
  std::erase_if(names, [&](const std::string& name) {
    const Package* package = package_named(situation, name);
    return package == nullptr || package->installer != "conda";
  });
  return names;
}

Remedy torch_from_index(const Situation& situation, const Framework& torch,
                        const KnownBuild& build) {
  const Installer installer(situation);
  Remedy steps;
  const auto from_conda =
      conda_packages_among(situation, {"pytorch", "libtorch", "torchvision", "torchaudio"});
  if (torch.installer == "conda" && !from_conda.empty()) {
    if (situation.installed("pip") == nullptr) steps = installer.install({"pip"}, "conda");
    steps = steps.then(installer.conda_remove(from_conda));
  }
  text::Strings arguments;
  const bool with_uv = torch.installer == "uv" || situation.python->kind == EnvironmentKind::uv;
  if (build.origin == BuildOrigin::pypi) {
    // These have no tag, so pip would take any installed build of the release for them.
    for (const auto& [name, version] : torch_family(situation, build)) {
      const Package* installed = package_named(situation, name);
      if (installed != nullptr && installed->installer != "conda")
        steps = steps.then(installer.uninstall(name));
      arguments.push_back(text::join({name, version}, "=="));
    }
    return steps.then(installer.install(arguments, with_uv ? "uv" : ""));
  }
  // With the build's tag in the version, pip replaces another build of the same release.
  const std::string tag = build_tag(build.cuda);
  for (const auto& [name, version] : torch_family(situation, build)) {
    const bool is_tagged = name != "torchaudio" || Version::parse(version) >= Version{0, 10};
    arguments.push_back(text::join({name, version}, "==") + (is_tagged ? "+" + tag : ""));
  }
  append(arguments, {"--extra-index-url", pytorch_index(tag)});
  // uv otherwise takes a package only from the first index that has any version of it.
  if (with_uv) append(arguments, {"--index-strategy", "unsafe-best-match"});
  return steps.then(installer.install(arguments, with_uv ? "uv" : ""));
}

Remedy torch_from_conda(const Situation& situation, const KnownBuild& build) {
  const Installer installer(situation);
  // These hold PyTorch to its CPU build.
  const auto holders = conda_packages_among(situation, {"cpuonly", "pytorch-cpu"});
  const bool from_forge = build.origin == BuildOrigin::conda_forge;
  const bool has_own_cuda_package = build.version >= Version{1, 13};
  const std::string cuda = from_forge ? build_tag(build.cuda).substr(2) : build.cuda.str();
  text::Strings arguments{"-c", name_of(build.origin)};
  if (!from_forge) append(arguments, {"-c", has_own_cuda_package ? "nvidia" : "conda-forge"});
  arguments.push_back("pytorch=" + build.version.str() + "=*cuda" + cuda + "*");
  for (const auto& [name, version] : torch_family(situation, build)) {
    // conda-forge builds these on a schedule of its own, and its solver keeps them in step.
    if (name != "pytorch")
      arguments.push_back(from_forge ? name : text::join({name, version}, "="));
  }
  if (!from_forge)
    arguments.push_back((has_own_cuda_package ? "pytorch-cuda=" : "cudatoolkit=") + cuda);
  return (holders.empty() ? Remedy() : installer.conda_remove(holders))
      .then(installer.conda_install(arguments));
}

// Paddle's CPU and GPU packages write the same files, and its builds share one version.
Remedy paddle_commands(const Situation& situation, const Framework& paddle,
                       const KnownBuild& build) {
  const Installer installer(situation);
  Remedy steps;
  for (const char* twin : {"paddlepaddle", "paddlepaddle-gpu"}) {
    if (situation.installed(twin) != nullptr) steps = steps.then(installer.uninstall(twin));
  }
  text::Strings arguments{"paddlepaddle-gpu==" + build.version.str()};
  if (build.origin == BuildOrigin::index) {
    append(arguments, {"-i", "https://www.paddlepaddle.org.cn/packages/stable/" +
                                 build_tag(build.cuda) + "/"});
  }
  steps = steps.then(installer.install(arguments, paddle.installer == "uv" ? "uv" : ""));
  if (build.origin != BuildOrigin::pypi) return steps;
  return steps.then(say("other-build.paddle-from-pypi"));
}

}  // namespace

const Package* package_named(const Situation& situation, std::string_view name) {
  const Package* found = nullptr;
  for (const Package& package : situation.python->packages) {
    if (package.name == name && (found == nullptr || package.installer == "conda"))
      found = &package;
  }
  return found;
}

Remedy commands_for(const Situation& situation, const Examined& framework,
                    const KnownBuild& build) {
  if (framework.traits->builds == BuildSource::paddle)
    return paddle_commands(situation, framework, build);
  return build.is_conda() ? torch_from_conda(situation, build)
                          : torch_from_index(situation, framework, build);
}

}  // namespace gpuvet

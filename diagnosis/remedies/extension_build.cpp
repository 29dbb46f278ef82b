#include "diagnosis/remedies/extension_build.h"

#include "catalog/tables/torch_releases.h"
#include "diagnosis/remedies/installer.h"

namespace gpuvet {
namespace {

Remedy from_conda(const Installer& installer, const Framework& extension, const Package& torch,
                  const std::string& package) {
  const TorchFit& fit = *extension.torch_fit;
  const bool wants_cuda = fit.installed_cuda && fit.has_operators && extension.build == Build::cpu;
  return installer.install({package + (wants_cuda ? "=*=*cuda*" : ""),
                            text::join({torch.name, torch.version, torch.build}, "=")},
                           "conda");
}

Remedy from_pytorch_index(const Installer& installer, const TorchFit& fit,
                          const std::string& package) {
  text::Strings words{"--upgrade", package, "torch==" + fit.installed};
  if (const auto release = torch_release(fit.installed_release())) {
    words = {
        "--force-reinstall", "--no-deps",
        package + "==" + (package == "torchvision" ? release->torchvision : release->torchaudio)};
  }
  append(words, {"--index-url", pytorch_index(build_tag(fit.installed_cuda))});
  return installer.install(words);
}

Remedy from_pyg_page(const Installer& installer, const TorchFit& fit, const std::string& package) {
  const std::string page = "https://data.pyg.org/whl/torch-" +
                           fit.installed_release().major_minor().str() + ".0+" +
                           build_tag(fit.installed_cuda) + ".html";
  return installer.install({"--force-reinstall", "--no-deps", "--no-index", package, "-f", page});
}

}  // namespace

Remedy fitting_extension(const Situation& situation, const Examined& extension) {
  const Installer installer(situation);
  const TorchFit& fit = *extension.torch_fit;
  const PackageTraits& traits = *extension.traits;
  const Package* conda_torch = situation.installed("pytorch");
  const bool is_conda = extension.installer == "conda";
  if (is_conda && conda_torch != nullptr)
    return from_conda(installer, extension, *conda_torch, extension.package);
  const std::string package =
      traits.distributions.empty() ? extension.package : traits.distributions.front();
  if (package.empty()) return say("other-build.compile-again", {{"name", extension.name}});
  if (traits.builds == BuildSource::pytorch && conda_torch != nullptr) {
    return installer.uninstall(extension.package)
        .then(from_conda(installer, extension, *conda_torch, package));
  }
  // pip cannot take conda's files away.
  const Remedy first = is_conda ? installer.uninstall(extension.package) : Remedy();
  if (traits.builds == BuildSource::pytorch)
    return first.then(from_pytorch_index(installer, fit, package));
  // PyPI has one build of a release, for one CUDA, and none with a local version such as +cu128.
  const bool is_for_other_cuda = extension.cuda_version && fit.installed_cuda &&
                                 extension.cuda_version->major() != fit.installed_cuda->major();
  const Words wanted =
      say("other-build.wheel-for", {{"package", package}, {"torch", fit.installed}});
  if (is_for_other_cuda && !traits.chooser.empty())
    return say("other-build.wheel-at", {{"wanted", wanted}, {"page", traits.chooser}});
  if (traits.distributions.empty() && text::contains(extension.version, "+") && !is_conda)
    return say("other-build.wheel-as-before", {{"wanted", wanted}});
  if (traits.builds == BuildSource::pin) {
    return first.then(installer.uninstall(package))
        .then(installer.install({package, "torch==" + fit.installed_release().str()}));
  }
  if (traits.builds == BuildSource::pyg && conda_torch == nullptr)
    return first.then(from_pyg_page(installer, fit, package));
  for (const auto& pair : traits.for_torch) {
    if (Version::parse(pair) == fit.installed_release().major_minor())
      return first.then(installer.install(
          {"--no-deps", "--force-reinstall", package + "==" + text::split(pair, ":").back()}));
  }
  // Without its variable, such a package's setup.py downloads a wheel, which may be the same one.
  return first.then(traits.build_variable.empty() ? installer.compile(package)
                                                  : installer.compile(traits, "", true));
}

}  // namespace gpuvet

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
  if (traits.builds == BuildSource::pin) {
    return first.then(installer.uninstall(package))
        .then(installer.install({package, "torch==" + fit.installed_release().str()}));
  }
  if (traits.builds == BuildSource::pyg && conda_torch == nullptr)
    return first.then(from_pyg_page(installer, fit, package));
  return first.then(installer.compile(package));
}

}  // namespace gpuvet

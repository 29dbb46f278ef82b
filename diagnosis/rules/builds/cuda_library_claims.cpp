#include "diagnosis/rules/builds/cuda_library_claims.h"

#include <algorithm>
#include <map>

#include "catalog/fact_words.h"
#include "catalog/tables/nvidia_libraries.h"
#include "diagnosis/evidence.h"
#include "diagnosis/remedies/installer.h"
#include "diagnosis/remedies/library_remedy.h"

namespace gpuvet {
namespace {

// The main library comes first: it has the shortest name.
std::vector<const Library*> parts_of(const Framework& framework, std::string_view product_name) {
  std::multimap<std::size_t, const Library*> by_length;
  for (const LoadPrediction* prediction : {&framework.on_import, &framework.on_gpu_use}) {
    for (const Library& library : prediction->libraries) {
      const auto product = nvidia_product_of(library.name);
      if (library.path && library.version && product && product->name == product_name) {
        by_length.emplace(library_stem(library.name).size(), &library);
      }
    }
  }
  std::vector<const Library*> parts;
  parts.reserve(by_length.size());
  for (const auto& [length, library] : by_length) parts.push_back(library);
  return parts;
}

Words library_line(const Library& library) {
  return say("cuda-library.found", {{"library", library.name},
                                    {"version", *library.version},
                                    {"file", *library.path},
                                    {"step", words_for(library.search)}});
}

Remedy displacing(const Library& stray, const Remedy& otherwise) {
  const Remedy remedy = without_stray(*stray.path, stray.search);
  return remedy.empty() ? otherwise : remedy;
}

std::vector<Prediction> trouble_in(std::string_view product) {
  std::vector<StepKind> steps;
  if (product != "cuBLAS") append(steps, {StepKind::cuda_versions, StepKind::convolution});
  if (product != "cuDNN") steps.push_back(StepKind::matmul);
  return {gpu_trouble(steps)};
}

bool releases_differ(const Version& one, const Version& other) {
  const auto parts = [](const Version& version) { return text::split(version.str(), ".").size(); };
  for (std::size_t i = 0; i < std::min({parts(one), parts(other), std::size_t{3}}); ++i) {
    if (one.part(i) != other.part(i)) return true;
  }
  return false;
}

std::optional<Claim> mixed_parts(const Framework& framework, const char* product, Code code) {
  auto parts = parts_of(framework, product);
  // A wheel that carries only cuDNN's front, under a name of its own, takes the parts of any
  // release.
  std::erase_if(parts, [](const Library* part) { return part->name.starts_with("libcudnn-"); });
  for (const Library* part : parts) {
    const Library& main = *parts.front();
    // Two major versions have different names, and live side by side.
    if (part->version->major() != main.version->major() ||
        !releases_differ(*part->version, *main.version))
      continue;
    return Claim{.code = code,
                 .summary = say("cuda-library.mixed", {{"name", framework.name},
                                                       {"product", product},
                                                       {"one", *main.version},
                                                       {"other", *part->version}}),
                 .evidence = {library_line(main), library_line(*part)},
                 .remedy = displacing(
                     *part, displacing(main, say("cuda-library.keep-one", {{"product", product}}))),
                 .predicts = trouble_in(product),
                 // An older cuDNN that wins also mixes with the parts of the right one.
                 .yields_to = code == Code::cudnn_parts_mixed
                                  ? std::vector{Code::cudnn_older_than_build}
                                  : std::vector<Code>{}};
  }
  return std::nullopt;
}

std::optional<Claim> older_cudnn(const Situation& situation, const Examined& framework) {
  const auto parts = parts_of(framework, "cuDNN");
  if (parts.empty() || !framework.cudnn_version) return std::nullopt;
  const Library& cudnn = *parts.front();
  const Version& built = *framework.cudnn_version;
  if (cudnn.version->major() != built.major() || !text::contains(cudnn.version->str(), ".") ||
      cudnn.version->minor() >= built.minor()) {
    return std::nullopt;
  }
  const Words wanted = say("cudnn-older-than-build.wanted",
                           {{"release", built.major_minor()}, {"major", built.major()}});
  Remedy install = say("cudnn-older-than-build.fix", {{"wanted", wanted}});
  if (cudnn.package.starts_with("nvidia-cudnn")) {
    install = Installer(situation).install({cudnn.package + "==" + built.str()});
  } else if (framework.has(Trait::pins_cudnn) && framework.cuda_version) {
    install = Installer(situation).install(
        {nvidia_product_of("cudnn")->wheel_for(*framework.cuda_version) + "==" + built.str()});
  }
  return Claim{.code = Code::cudnn_older_than_build,
               .summary = say("cudnn-older-than-build.summary", {{"name", framework.name}}),
               .evidence = {library_line(cudnn), evidence::needed(wanted)},
               .remedy = displacing(cudnn, install),
               .predicts = trouble_in("cuDNN")};
}

}  // namespace

// A library that is opened by its unversioned name may be of any major version, and the wheels of
// cuDNN for two CUDA versions write the same files.
std::optional<Claim> other_major_versions(const Situation& situation, const Examined& package) {
  if (!package.cuda_version) return std::nullopt;
  const int cuda = package.cuda_version->major();
  Lines lines;
  text::Strings products;
  const auto check = [&](const std::string& product, const std::optional<Version>& built) {
    const auto parts = parts_of(package, product);
    if (parts.empty() || !built) return;
    const Library& library = *parts.front();
    const bool for_other_cuda = text::contains(library.package, "-cu1") &&
                                !library.package.ends_with("-cu" + std::to_string(cuda));
    if (library.version->major() == built->major() && !for_other_cuda) return;
    const Words what = library_line(library);
    lines.push_back(
        for_other_cuda ? say("load.from", {{"what", what}, {"package", library.package}}) : what);
    products.push_back(product + " " + std::to_string(built->major()));
  };
  check("CUDA runtime", package.cuda_version);
  check("cuBLAS", package.cuda_version);
  check("cuDNN", package.cudnn_version);
  if (products.empty()) return std::nullopt;
  const Words wanted = say("cuda-library-mismatch.wanted",
                           {{"products", list_of(Joint::all, products)}, {"cuda", cuda}});
  lines.push_back(evidence::needed(wanted));
  return Claim{.code = Code::cuda_library_mismatch,
               .summary = say("cuda-library-mismatch.summary", {{"name", package.name}}),
               .evidence = lines,
               .remedy = say("cuda-library-mismatch.fix",
                             {{"wanted", wanted}, {"variable", situation.library_path_variable()}}),
               .severity = package.gpu_expected ? Severity::warning : Severity::note,
               .predicts = package.gpu_expected ? trouble_in("") : std::vector<Prediction>{}};
}

Claims cuda_library_claims(const Situation& situation, const Examined& package) {
  if (package.build != Build::cuda) return {};
  Claims claims;
  add(claims, mixed_parts(package, "cuBLAS", Code::cublas_parts_mixed));
  add(claims, older_cudnn(situation, package));
  add(claims, mixed_parts(package, "cuDNN", Code::cudnn_parts_mixed));
  add(claims, other_major_versions(situation, package));
  for (Claim& claim : claims) {
    claim = about(package, Stage::gpu_use, std::move(claim));
    claim.depth = Depth::suspicion;
  }
  return claims;
}

}  // namespace gpuvet

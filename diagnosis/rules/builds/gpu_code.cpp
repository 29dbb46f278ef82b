#include <algorithm>

#include "catalog/tables/gpus.h"
#include "catalog/tables/nvidia_libraries.h"
#include "core/facts/tried_gpus.h"
#include "diagnosis/remedies/gpu_code_remedy.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/builds/cuda_library_claims.h"
#include "diagnosis/rules/builds/kernel_fit.h"

namespace gpuvet::rules {
namespace {

// One package on one GPU.
struct KernelCase {
  const Situation& situation;
  const Examined& package;
  const Gpu& gpu;
  FrameworkFit fits = fit_of(situation.facts, package, gpu);
  std::string gpu_name = name_and_architecture(gpu);

  // The first library with this fit that the package cannot do without.
  const LibraryFit* needed_with(Fit fit) const {
    const auto found = std::ranges::find_if(fits.libraries, [&](const LibraryFit& one) {
      return one.fit == fit && fits.depends_on(one);
    });
    return found != fits.libraries.end() ? &*found : nullptr;
  }
  std::string name_of(const LibraryFit& one) const {
    if (one.role == LibraryRole::own) return package.name;
    const auto product = nvidia_product_of(one.library->name);
    if (!product) return one.library->name;
    return product->name + (one.library->version ? " " + one.library->version->str() : "");
  }
  Words line_for(const LibraryFit& one) const {
    return say("gpu-code.line", {{"library", one.library->name}, {"fit", one.describe(gpu)}});
  }
  Lines evidence() const {
    Lines lines;
    text::Strings others;
    for (const LibraryFit& one : fits.libraries) {
      if (one.role == LibraryRole::core ||
          (one.role == LibraryRole::own && one.fit != Fit::cubin)) {
        lines.push_back(line_for(one));
      } else if (one.fit >= Fit::ptx_too_new) {
        others.push_back(one.library->name);
      }
    }
    if (!others.empty())
      lines.push_back(say("gpu-code.others", {{"libraries", list_of(Joint::comma, others)}}));
    return lines;
  }
};

// The mismatch that brought the culprit in, where it is not of the package's major version.
std::optional<Claim> mismatch_behind(const KernelCase& it, const LibraryFit& culprit) {
  const auto& version = culprit.library->version;
  if (culprit.role != LibraryRole::core || it.fits.own != Fit::cubin || !version)
    return std::nullopt;
  const auto& built = culprit.is_cudnn() ? it.package.cudnn_version : it.package.cuda_version;
  if (!built || built->major() == version->major()) return std::nullopt;
  return other_major_versions(it.situation, it.package);
}

Remedy replacing(const KernelCase& it, const LibraryFit& culprit) {
  if (culprit.role == LibraryRole::own || it.fits.own != Fit::cubin)
    return build_for_gpu(it.situation, it.package, it.gpu);
  if (const auto mismatch = mismatch_behind(it, culprit)) return mismatch->remedy;
  return library_for_gpu(it.situation, it.package, *culprit.library, it.gpu);
}

Claim no_code(const KernelCase& it, const LibraryFit& culprit) {
  const std::string& name = it.package.name;
  const auto& cuda = it.package.cuda_version;
  Claim claim{
      Code::no_kernel_image,
      say("no-kernel-image.summary", {{"library", it.name_of(culprit)}, {"gpu", it.gpu_name}}),
      it.evidence(), replacing(it, culprit)};
  if (const auto mismatch = mismatch_behind(it, culprit)) {
    claim.summary = say("no-kernel-image.summary-mismatch", {{"name", name},
                                                             {"cuda", cuda->major_minor()},
                                                             {"library", it.name_of(culprit)},
                                                             {"gpu", it.gpu_name}});
    append(claim.evidence, mismatch->evidence);
  }
  const auto generation = generation_of(it.gpu.compute_capability);
  if (cuda && generation && generation->last_cuda &&
      cuda->major() > generation->last_cuda->major()) {
    claim.code = Code::cuda_dropped_gpu;
    claim.summary = say("cuda-dropped-gpu.summary",
                        {{"name", name}, {"cuda", cuda->major()}, {"gpu", it.gpu_name}});
    claim.evidence.push_back(say("cuda-dropped-gpu.needed", {{"cuda", *generation->last_cuda}}));
  }
  claim.evidence.push_back(say("no-kernel-image.effect"));
  return claim;
}

std::optional<Version> driver_floor_of(const std::optional<Version>& ptx) {
  const auto branch = ptx ? driver_branch_for_ptx(*ptx) : std::nullopt;
  return branch ? std::optional(Version{*branch}) : std::nullopt;
}

Claim ptx_too_new(const KernelCase& it, const LibraryFit& culprit) {
  const Version cuda = driver_cuda(it.situation.machine.driver).value_or(Version{});
  const auto floor = driver_floor_of(culprit.ptx_version);
  Lines lines = it.evidence();
  lines.push_back(
      say("ptx-too-new.found", {{"cuda", cuda}, {"ptx", newest_ptx_of(cuda).value_or(cuda)}}));
  lines.push_back(say("ptx-too-new.effect"));
  return {.code = Code::ptx_too_new,
          .summary =
              say("ptx-too-new.summary", {{"library", it.name_of(culprit)}, {"gpu", it.gpu_name}}),
          .evidence = lines,
          .remedy = driver_for_ptx(floor).or_else(replacing(it, culprit)),
          .driver_floor = floor};
}

Claim compiled_at_start(const KernelCase& it, const LibraryFit& culprit) {
  Lines lines = it.evidence();
  lines.push_back(say("kernels-compiled-at-start.effect"));
  text::Strings old;
  for (const LibraryFit& one : it.fits.libraries) {
    const auto product = nvidia_product_of(one.library->name);
    if (product && one.predates_gpu())
      add_once(old, product->name + " " + std::to_string(one.library->version->major()));
  }
  if (old.empty()) {
    return {Code::kernels_compiled_at_start,
            say("kernels-compiled-at-start.summary",
                {{"library", it.name_of(culprit)}, {"gpu", it.gpu_name}}),
            lines, replacing(it, culprit)};
  }
  return {.code = Code::library_predates_gpu,
          .summary = say("library-predates-gpu.summary", {{"name", it.package.name},
                                                          {"libraries", list_of(Joint::all, old)},
                                                          {"gpu", it.gpu_name}}),
          .evidence = lines,
          .remedy = replacing(it, culprit),
          .predicts = {
              {.kinds = {Signature::library_status, Signature::wrong_result}, .is_proof = false}}};
}

std::optional<Claim> optional_parts(const KernelCase& it) {
  text::Strings names;
  Lines lines;
  for (const LibraryFit& one : it.fits.libraries) {
    if (one.fit < Fit::ptx_too_new) continue;
    names.push_back(one.library->name);
    lines.push_back(it.line_for(one));
  }
  if (names.empty()) return std::nullopt;
  return Claim{Code::optional_library_without_kernels,
               say("optional-library-without-kernels.summary",
                   {{"libraries", list_of(Joint::all, names)}, {"gpu", it.gpu_name}}),
               lines, say("optional-library-without-kernels.fix")};
}

std::optional<Claim> predicted(const KernelCase& it) {
  if (const auto* culprit = it.needed_with(Fit::none)) return no_code(it, *culprit);
  if (const auto* culprit = it.needed_with(Fit::ptx_too_new)) return ptx_too_new(it, *culprit);
  if (const auto* culprit = it.needed_with(Fit::compiled)) return compiled_at_start(it, *culprit);
  return optional_parts(it);
}

// The real run failed for want of code, although the files suggest otherwise.
Claim unpredicted(const KernelCase& it) {
  const std::string& name = it.package.name;
  if (it.package.fails_with(Signature::no_kernel_image)) {
    return {Code::no_kernel_image,
            say("no-kernel-image.summary-seen", {{"name", name}, {"gpu", it.gpu_name}}),
            it.evidence(), build_for_gpu(it.situation, it.package, it.gpu)};
  }
  const auto floor = driver_floor_of(newest_ptx_of(it.package.cuda_version.value_or(Version{})));
  return {.code = Code::ptx_too_new,
          .summary = say("ptx-too-new.summary-seen", {{"name", name}}),
          .evidence = it.evidence(),
          .remedy = driver_for_ptx(floor),
          .driver_floor = floor};
}

// The card that failed comes first, as what is predicted for it explains the failure.
std::vector<Gpu> gpus_for(const Machine& machine, const FrameworkRun& run) {
  auto gpus = gpus_in_question(machine);
  if (const Gpu* failed = failed_gpu(machine, run)) {
    std::erase_if(
        gpus, [&](const Gpu& gpu) { return gpu.compute_capability == failed->compute_capability; });
    gpus.insert(gpus.begin(), *failed);
  }
  return gpus;
}

void set_relations(const Examined& package, Claim& claim) {
  claim = about(package, Stage::gpu_use, std::move(claim));
  if (claim.stated_severity() != Severity::error) return;
  claim.predicts = {{.kinds = {Signature::no_kernel_image, Signature::ptx_too_new},
                     .when = Prediction::When::after_import},
                    gpu_trouble()};
  if (claim.code == Code::ptx_too_new) {
    claim.yields_to = {
        Code::driver_too_old};  // One that is too old for the build is so for its PTX.
  } else if (package.has(Trait::follows_torch)) {
    claim.yields_to = {Code::no_kernel_image, Code::cuda_dropped_gpu};
  }
}

Claims gpu_code_of(const Situation& situation, const Examined& package) {
  const auto gpus = gpus_for(situation.machine, package.run);
  if (!package.gpu_expected || package.incidental || gpus.empty()) return {};
  Claims claims;
  std::size_t unserved = 0;
  for (const Gpu& gpu : gpus) {
    auto claim = predicted({situation, package, gpu});
    if (!claim) continue;
    claim->refuted_on_gpu = gpu.compute_capability;
    if (claim->stated_severity() == Severity::error &&
        !computed_on(situation.machine, package.run, gpu.compute_capability))
      ++unserved;
    claims.push_back(*std::move(claim));
  }
  const bool is_seen = package.run.imported() && (package.fails_with(Signature::no_kernel_image) ||
                                                  package.fails_with(Signature::ptx_too_new));
  if (is_seen && unserved == 0) claims = only(unpredicted({situation, package, gpus[0]}));
  for (Claim& claim : claims) {
    // Beside a GPU that works, one that does not may be there for the display.
    const bool is_spared =
        !is_seen && unserved < gpus.size() && claim.stated_severity() == Severity::error;
    set_relations(package, claim);
    if (is_spared) {
      claim.severity = Severity::warning;
      claim.predicts.clear();
    }
  }
  return claims;
}

}  // namespace

// Whether a package's libraries hold code that each GPU and the driver can run.
Claims gpu_code(const Situation& situation) { return of_each_package(situation, gpu_code_of); }

}  // namespace gpuvet::rules

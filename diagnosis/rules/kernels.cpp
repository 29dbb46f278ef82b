#include "diagnosis/rules/kernels.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "diagnosis/rules/cuda_stack.h"
#include "diagnosis/rules/fitting_build.h"
#include "diagnosis/rules/kernel_fit.h"
#include "diagnosis/rules/old_driver.h"
#include "diagnosis/rules/several_gpus.h"

namespace gpuvet {
namespace {

// One framework on one GPU.
struct KernelCase {
  const RuleContext& context;
  const Framework& framework;
  const Gpu& gpu;
  FrameworkFit fits;

  std::string gpu_name() const { return name_and_architecture(gpu); }
  // The first library with this fit that the framework cannot do without.
  const LibraryFit* needed_with(Fit fit) const {
    const auto found = std::ranges::find_if(fits.libraries, [&](const LibraryFit& one) {
      return one.fit == fit && fits.depends_on(one);
    });
    return found != fits.libraries.end() ? &*found : nullptr;
  }
  std::string subject(const LibraryFit& one) const {
    if (one.role == Role::own) return framework.name;
    const auto product = nvidia_product_of(one.library->name);
    if (!product) return one.library->name;
    return product->name + (one.library->version ? " " + one.library->version->str() : "");
  }
  text::Strings evidence() const {
    text::Strings lines;
    text::Strings others;
    for (const LibraryFit& one : fits.libraries) {
      if (one.role == Role::core || (one.role == Role::own && one.fit != Fit::cubin)) {
        lines.push_back(one.library->name + ": " + one.describe(gpu));
      } else if (one.fit >= Fit::ptx_too_new) {
        others.push_back(one.library->name);
      }
    }
    if (!others.empty()) lines.push_back("also cannot run: " + text::join(others, ", "));
    return lines;
  }
};

// What the failure of a real step says of the code.
std::optional<Fit> fit_shown_by(const FrameworkRun& run) {
  const Step* step = run.failed_step();
  if (step == nullptr) return std::nullopt;
  const std::string said =
      step->detail + run.traceback + (step->outcome == Outcome::crashed ? run.worker.errors : "");
  if (text::contains(said, "unsupported toolchain")) return Fit::ptx_too_new;
  if (mentions(said, {"no kernel image", "Unsupported GPU architecture"})) return Fit::none;
  return std::nullopt;
}

std::string rebuild_fix(const KernelCase& it) {
  const Framework& framework = it.framework;
  if (framework.module == "torch" || framework.module == "paddle") {
    return other_build_fix(it.context, framework);
  }
  const std::string& package = framework.package;
  if (package == "torchvision" || package == "torchaudio") {
    return fmt::format("install {} together with a PyTorch build for this GPU, from the same index",
                       package);
  }
  if (framework.module == "flash_attn" && it.gpu.compute_capability < Version{8}) {
    return "FlashAttention 2 needs sm_80 or newer, so do without it:\n" +
           it.context.commands().uninstall(package);
  }
  // These choose their own architectures, whatever TORCH_CUDA_ARCH_LIST says.
  const bool chooses = has(
      text::Strings{"flash_attn", "mamba_ssm", "causal_conv1d", "bitsandbytes"}, framework.module);
  const bool extends_torch = has(framework.needs, "torch") && !chooses;
  std::string prebuilt = fmt::format("install a release of {} that is built for this GPU",
                                     package.empty() ? framework.name : package);
  if (package.empty() || framework.installer == "conda" || !extends_torch) return prebuilt;
  return fmt::format("{}, or set TORCH_CUDA_ARCH_LIST to {} and compile it:\n{}", prebuilt,
                     it.gpu.compute_capability.str(),
                     it.context.commands().compile(package, framework.installer));
}

// The mismatch that brought the culprit in, where it is not of the framework's major version.
std::optional<Finding> mismatch_behind(const KernelCase& it, const LibraryFit& culprit) {
  const Library& library = *culprit.library;
  if (culprit.role != Role::core || it.fits.own != Fit::cubin || !library.version)
    return std::nullopt;
  const bool is_cudnn = library_stem(library.name).starts_with("cudnn");
  const auto& built = is_cudnn ? it.framework.cudnn_version : it.framework.cuda_version;
  const bool same_major = !built || built->major() == library.version->major();
  const Findings found = same_major ? Findings{} : majors_fit_build(it.context, it.framework);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::string replacement_fix(const KernelCase& it, const LibraryFit& culprit) {
  const Library& library = *culprit.library;
  const Framework& framework = it.framework;
  if (culprit.role == Role::own || it.fits.own != Fit::cubin) return rebuild_fix(it);
  if (const auto mismatch = mismatch_behind(it, culprit)) return mismatch->fix;
  const auto built = framework.cudnn_version;
  if (library.package.starts_with("nvidia-cudnn") && built && library.version != built &&
      !built->str().starts_with(library.version.value_or(Version{}).str() + ".") &&
      text::split(built->str(), ".").size() > 3) {
    return it.context.commands().install({library.package + "==" + built->str()});
  }
  if (library.package == framework.package) return rebuild_fix(it);
  // The file may be a toolkit's, which other programs rely on.
  const auto product = nvidia_product_of(library.name);
  std::string fix = fmt::format("install a release of {} that supports {}",
                                !library.package.empty() ? library.package
                                : product                ? product->name
                                                         : library.name,
                                it.gpu_name());
  if (library.package.empty()) {
    fix += fmt::format(" in a folder of its own, and put that first in {}",
                       it.context.library_path_variable());
  }
  if (library.found_by == "LD_LIBRARY_PATH") {
    fix = fmt::format("take {} out of LD_LIBRARY_PATH, or {}", path::parent(*library.path), fix);
  }
  return fix;
}

Finding no_code(const KernelCase& it, const LibraryFit& culprit) {
  Finding finding{
      .id = "no-kernel-image",
      .summary = fmt::format("{} has no code for {}", it.subject(culprit), it.gpu_name()),
      .evidence = it.evidence(),
      .fix = replacement_fix(it, culprit)};
  if (const auto mismatch = mismatch_behind(it, culprit)) {
    finding.summary = fmt::format("{} is built for CUDA {} but gets {}, which has no code for {}",
                                  it.framework.name, it.framework.cuda_version->major_minor().str(),
                                  it.subject(culprit), it.gpu_name());
    append(finding.evidence, mismatch->evidence);
  }
  const auto generation = generation_of(it.gpu.compute_capability);
  const auto& cuda = it.framework.cuda_version;
  if (cuda && generation && generation->last_cuda &&
      cuda->major() > generation->last_cuda->major()) {
    finding.id = "cuda-dropped-gpu";
    finding.summary = fmt::format("{} is built for CUDA {}, which no longer supports {}",
                                  it.framework.name, cuda->major(), it.gpu_name());
    finding.evidence.push_back(
        fmt::format("needed: CUDA {} or older", generation->last_cuda->str()));
  }
  finding.evidence.emplace_back(
      "effect: \"no kernel image is available for execution on the device\"");
  return finding;
}

void add_newer_driver_fix(const std::optional<Version>& ptx, Finding& finding) {
  const auto branch = ptx ? driver_branch_for_ptx(*ptx) : std::nullopt;
  if (branch) finding.driver_floor = Version{*branch};
  finding.fix =
      branch ? update_driver_to(Version{*branch}) : "update the driver to the latest release";
}

Finding ptx_too_new(const KernelCase& it, const LibraryFit& culprit) {
  const Version cuda = driver_cuda(it.context.machine.driver).value_or(Version{});
  Finding finding{
      .id = "ptx-too-new",
      .summary = fmt::format("{} has only PTX for {}, and the driver is too old to compile it",
                             it.subject(culprit), it.gpu_name()),
      .evidence = it.evidence()};
  add_newer_driver_fix(culprit.ptx_version, finding);
  finding.fix += "\nor " + replacement_fix(it, culprit);
  finding.evidence.push_back(fmt::format("found: a driver for CUDA {}, which reads PTX up to {}",
                                         cuda.str(), newest_ptx_of(cuda).value_or(cuda).str()));
  finding.evidence.emplace_back(
      "effect: \"the provided PTX was compiled with an unsupported toolchain\"");
  return finding;
}

// cuDNN promises to work on later GPUs only from 9.0 on, and cuBLAS 10 fails on them in places.
bool is_bound_to_its_gpus(const LibraryFit& one) {
  if (one.role != Role::core || one.fit != Fit::compiled || !one.library->version) return false;
  const bool is_cudnn = library_stem(one.library->name).starts_with("cudnn");
  return one.library->version->major() < (is_cudnn ? 9 : 11);
}

Finding compiled_at_start(const KernelCase& it, const LibraryFit& culprit) {
  Finding finding{.id = "kernels-compiled-at-start",
                  .severity = Severity::warning,
                  .summary = fmt::format("{} has no cubin for {}, so its first start is slow",
                                         it.subject(culprit), it.gpu_name()),
                  .evidence = it.evidence(),
                  .fix = replacement_fix(it, culprit)};
  finding.evidence.emplace_back(
      "effect: the driver compiles the PTX, which can take many minutes, and again at every start "
      "if the result outgrows CUDA_CACHE_MAXSIZE");
  text::Strings old;
  for (const LibraryFit& one : it.fits.libraries) {
    const std::string product =
        one.role == Role::core ? nvidia_product_of(one.library->name)->name : "";
    if (is_bound_to_its_gpus(one)) {
      add_once(old, fmt::format("{} {}", product, one.library->version->major()));
    }
  }
  if (old.empty()) return finding;
  finding.id = "library-predates-gpu";
  finding.summary = fmt::format("{} gets {}, from before {}: expect a very slow start, or errors",
                                it.framework.name, text::join_with_and(old), it.gpu_name());
  return finding;
}

std::optional<Finding> optional_parts(const KernelCase& it) {
  text::Strings names;
  text::Strings evidence;
  for (const LibraryFit& one : it.fits.libraries) {
    if (one.fit < Fit::ptx_too_new) continue;
    names.push_back(one.library->name);
    evidence.push_back(one.library->name + ": " + one.describe(it.gpu));
  }
  if (names.empty()) return std::nullopt;
  return Finding{.id = "optional-library-without-kernels",
                 .severity = Severity::note,
                 .summary = fmt::format("{} cannot run on {}; only some operations need that",
                                        text::join_with_and(names), it.gpu_name()),
                 .evidence = evidence,
                 .fix = "nothing, unless an operation fails with \"no kernel image\""};
}

std::optional<Finding> predicted(const KernelCase& it) {
  if (const auto* culprit = it.needed_with(Fit::none)) return no_code(it, *culprit);
  if (const auto* culprit = it.needed_with(Fit::ptx_too_new)) return ptx_too_new(it, *culprit);
  if (const auto* culprit = it.needed_with(Fit::compiled)) return compiled_at_start(it, *culprit);
  return optional_parts(it);
}

// The real run failed for want of code, although the files suggest otherwise.
Finding unpredicted(const KernelCase& it, Fit shown) {
  if (shown == Fit::ptx_too_new) {
    Finding finding{
        .id = "ptx-too-new",
        .summary = fmt::format("the driver is too old to compile {}'s PTX", it.framework.name),
        .evidence = it.evidence()};
    add_newer_driver_fix(newest_ptx_of(it.framework.cuda_version.value_or(Version{})), finding);
    return finding;
  }
  return {.id = "no-kernel-image",
          .summary = fmt::format("{} lacks a kernel for {}", it.framework.name, it.gpu_name()),
          .evidence = it.evidence(),
          .fix = rebuild_fix(it)};
}

Finding overruled(const Framework& framework, Finding finding) {
  if (finding.severity == Severity::error) {
    return {.id = "prediction-overruled",
            .severity = Severity::note,
            .summary = fmt::format("{} computes on the GPU, although its files suggest otherwise",
                                   framework.name),
            .evidence = {"predicted: " + finding.summary},
            .fix = "nothing; --static would report this as an error"};
  }
  finding.severity = Severity::note;
  return finding;
}

// The failed step has one cause: the first prediction that can explain it.
void explain_failure(const KernelCase& first, Findings& findings) {
  const FrameworkRun& run = first.framework.run;
  const auto shown = fit_shown_by(run);
  Finding* cause = find_by(findings, &Finding::severity, Severity::error);
  if (cause == nullptr && shown) {
    findings = {unpredicted(first, *shown)};
    cause = findings.data();
  }
  const std::string& detail = run.failed_step()->detail;
  if (cause == nullptr &&
      (mentions(detail, {"CUDNN_STATUS", "CUBLAS_STATUS"}) || run.wrong_result) &&
      !text::contains(detail, "ALLOC_FAILED")) {
    cause = find_by(findings, &Finding::id, "library-predates-gpu");
  }
  if (cause == nullptr) return;
  cause->severity = Severity::error;
  if (shown) {
    confirm(*cause, *run.failed_step());
  } else {
    cause->evidence.push_back("likely effect: " + detail);
  }
}

Outcome outcome_of(const LibraryFit& one, const FrameworkFit& fits) {
  if (is_bound_to_its_gpus(one)) return Outcome::unknown;
  if (one.fit <= Fit::compiled) return Outcome::passed;
  return fits.depends_on(one) ? Outcome::failed : Outcome::skipped;
}

std::optional<Check> kernel_check(const RuleContext& context, const Record& record,
                                  const Gpu& gpu) {
  Check check{.name = "Kernels", .outcome = Outcome::passed};
  std::vector<const GpuCode*> listed;
  std::size_t native = 0;
  for (const Framework& framework : record.frameworks) {
    if (framework.incidental) continue;
    const FrameworkFit fits = fit_of(context, framework, gpu);
    for (const LibraryFit& one : fits.libraries) {
      if (has(listed, one.code)) continue;
      listed.push_back(one.code);
      if (one.fit == Fit::cubin) ++native;
      if (one.fit == Fit::cubin && one.role == Role::optional) continue;
      const Outcome outcome = outcome_of(one, fits);
      check.steps.push_back({one.library->name, outcome, one.describe(gpu)});
      if (check.outcome != Outcome::failed && outcome > Outcome::passed) check.outcome = outcome;
    }
  }
  check.detail = fmt::format("cubins for {} in {} of the {} libraries with GPU code",
                             name_and_architecture(gpu), native, listed.size());
  return listed.empty() ? std::nullopt : std::optional(check);
}

}  // namespace

Findings judge_kernels(const RuleContext& context, const Framework& framework) {
  if (!context.gpu_expected || framework.incidental) return {};
  const FrameworkRun& run = framework.run;
  auto gpus = gpus_in_question(context.machine);
  // The card that failed comes first, as what is predicted for it explains the failure.
  if (const Gpu* failed = failed_gpu(context.machine, run)) {
    std::erase_if(
        gpus, [&](const Gpu& gpu) { return gpu.compute_capability == failed->compute_capability; });
    gpus.insert(gpus.begin(), *failed);
  }
  Findings findings;
  for (const Gpu& gpu : gpus) {
    auto finding = predicted({context, framework, gpu, fit_of(context, framework, gpu)});
    if (!finding) continue;
    const bool computed = computed_on_kind_of(context.machine, run, gpu);
    findings.push_back(computed ? overruled(framework, std::move(*finding)) : std::move(*finding));
  }
  // Beside a GPU that works, one that does not may be there for the display.
  const auto errors = std::ranges::count(findings, Severity::error, &Finding::severity);
  if (errors < std::ssize(gpus) && !fit_shown_by(run)) {
    for (Finding& finding : findings)
      finding.severity = std::max(finding.severity, Severity::warning);
  }
  if (!gpus.empty() && run.failed_step() != nullptr && run.imported()) {
    explain_failure({context, framework, gpus[0], fit_of(context, framework, gpus[0])}, findings);
  }
  return findings;
}

std::vector<Check> kernel_checks(const RuleContext& context, const Record& record) {
  std::vector<Check> checks;
  // What a real run has shown needs no prediction beside it.
  const bool all_ran = std::ranges::all_of(
      record.frameworks, [](const Framework& one) { return one.run.used_gpu || !one.computes; });
  if (!context.gpu_expected || all_ran) return checks;
  for (const Gpu& gpu : gpus_in_question(context.machine)) {
    if (auto check = kernel_check(context, record, gpu)) checks.push_back(std::move(*check));
  }
  return checks;
}

std::vector<Check> architecture_checks(const std::vector<GpuCode>& code) {
  if (code.empty()) return {};
  Check check{"GPU code", Outcome::passed, "in " + text::counted(code.size(), "file")};
  for (const GpuCode& one : code) {
    check.steps.push_back({path::filename(one.path),
                           one.complete ? Outcome::passed : Outcome::unknown,
                           architectures_of(one)});
  }
  return {check};
}

}  // namespace gpuvet

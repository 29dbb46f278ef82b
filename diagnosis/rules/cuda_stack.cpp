#include "diagnosis/rules/cuda_stack.h"

#include <fmt/core.h>

#include "catalog/tables/gpus.h"
#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "diagnosis/rules/fitting_build.h"
#include "diagnosis/rules/fix.h"
#include "diagnosis/rules/framework_run.h"
#include "diagnosis/rules/old_driver.h"

namespace gpuvet {
namespace {

// From CUDA 11 on, any driver of a major version runs all of it, from the table's floor up.
bool driver_too_old_for(const Machine& machine, const Version& cuda) {
  if (machine.driver.cuda.is_stub) return false;
  const auto runs = machine.driver.cuda.answer.cuda_version;
  // A forward-compatibility libcuda runs more than the kernel module's release says.
  if (runs && *runs >= cuda.major_minor()) return false;
  if (runs && (runs->major() < cuda.major() || cuda.major() < 11)) return true;
  const auto release = std::max(machine.driver.version(), machine.driver.cuda.file_version);
  const auto floor = driver_floor(cuda, machine.wsl ? Os::windows : machine.os);
  if (!release || !floor) return false;
  // --driver 525 names a branch, not its first release.
  return machine.driver.assumed_version && !text::contains(release->str(), ".")
             ? release->major() < floor->major()
             : *release < *floor;
}

std::string driver_description(const Driver& driver) {
  std::string line = "driver" + (driver.version() ? " " + driver.version()->str() : "");
  if (const auto runs = driver.cuda.answer.cuda_version) {
    line += fmt::format(", which supports CUDA {} (cuDriverGetVersion)", runs->str());
  }
  return line;
}

std::string update_driver(const Machine& machine, const Version& cuda) {
  const auto floor = driver_needed_for(machine, cuda);
  return floor ? update_driver_to(*floor)
               : fmt::format("update the driver to one for CUDA {}", cuda.major());
}

void add_old_driver_fix(const RuleContext& context, const Framework& framework, Finding& finding) {
  const Version& cuda = *framework.cuda_version;
  const auto gpus = gpus_in_question(context.machine);
  const auto generation = gpus.empty() ? std::nullopt : generation_of(gpus[0].compute_capability);
  if (generation && generation->last_cuda && generation->last_cuda->major() < cuda.major()) {
    finding.fix = other_build_fix(context, framework);  // No driver helps.
    return;
  }
  finding.driver_floor = driver_needed_for(context.machine, cuda);
  finding.fix = update_driver(context.machine, cuda);
  if (const auto build = fitting_build(context, framework); build && build->fits_driver) {
    finding.fix += fmt::format(", or install {}:\n{}", build->description, build->commands);
  }
}

Findings driver_supports_build(const RuleContext& context, const Framework& framework) {
  const Machine& machine = context.machine;
  if (!context.gpu_expected || !framework.cuda_version ||
      !driver_too_old_for(machine, *framework.cuda_version)) {
    return {};
  }
  Finding finding{
      .id = "driver-too-old",
      .summary = fmt::format("the NVIDIA driver is too old for this {} build", framework.name),
      .evidence = {"found: " + driver_description(machine.driver),
                   fmt::format("needed: CUDA {}, for {} {}", framework.cuda_version->str(),
                               framework.name, framework.version)}};
  add_old_driver_fix(context, framework, finding);
  return {finding};
}

std::vector<Library> libraries_of(const Framework& framework, std::string_view product_name) {
  std::vector<Library> found;
  for (const LoadPrediction* prediction : {&framework.on_import, &framework.on_gpu_use}) {
    for (const Library& library : prediction->libraries) {
      const auto product = nvidia_product_of(library.name);
      if (library.path && library.version && product && product->name == product_name) {
        found.push_back(library);
      }
    }
  }
  // The main library has the shortest name.
  std::ranges::stable_sort(
      found, {}, [](const Library& library) { return library_stem(library.name).size(); });
  return found;
}

std::string library_line(const Library& library) {
  return fmt::format("found: {} {} at {}, by {}", library.name, library.version->str(),
                     *library.path, library.found_by);
}

Fix displace(const Library& stray, const Fix& otherwise) {
  if (stray.found_by == "LD_PRELOAD") return without_preload(*stray.path);
  if (stray.found_by != "LD_LIBRARY_PATH") return otherwise;
  return without_search_folder(path::parent(*stray.path));
}

// A mismatch is known to break nothing until a step that uses the library fails.
Severity severity_of_mismatch(const Framework& framework, std::string_view product) {
  const Step* step = framework.run.failed_step();
  if (step == nullptr || ran_out_of_memory(*step)) return Severity::warning;
  const bool uses_cudnn = step->name == "convolution" || text::contains(step->name, "cuDNN");
  const bool uses_cublas = step->name == "matmul";
  return (uses_cudnn && product != "cuBLAS") || (uses_cublas && product != "cuDNN")
             ? Severity::error
             : Severity::warning;
}

bool releases_differ(const Version& one, const Version& other) {
  const auto parts = [](const Version& version) { return text::split(version.str(), ".").size(); };
  for (std::size_t i = 0; i < std::min({parts(one), parts(other), std::size_t{3}}); ++i) {
    if (one.part(i) != other.part(i)) return true;
  }
  return false;
}

Findings parts_agree(const Framework& framework, const std::string& product, Finding finding) {
  const auto parts = libraries_of(framework, product);
  for (const Library& part : parts) {
    const Library& main = parts.front();
    // Two major versions have different names, and live side by side.
    if (part.version->major() != main.version->major() ||
        !releases_differ(*part.version, *main.version)) {
      continue;
    }
    finding.severity = severity_of_mismatch(framework, product);
    finding.summary = fmt::format("{} gets parts of two {} releases, {} and {}", framework.name,
                                  product, main.version->str(), part.version->str());
    finding.evidence = {library_line(main), library_line(part)};
    displace(part,
             displace(main, fmt::format("keep one {} release on the library search path, whole",
                                        product)))
        .put_in(finding);
    return {finding};
  }
  return {};
}

Findings cudnn_fits_build(const RuleContext& context, const Framework& framework) {
  const auto parts = libraries_of(framework, "cuDNN");
  if (parts.empty() || !framework.cudnn_version) return {};
  const Library& cudnn = parts.front();
  const Version& built = *framework.cudnn_version;
  if (cudnn.version->major() != built.major() || !text::contains(cudnn.version->str(), ".") ||
      cudnn.version->minor() >= built.minor()) {
    return {};
  }
  std::string fix =
      fmt::format("install cuDNN {} or a later {}.x", built.major_minor().str(), built.major());
  if (cudnn.package.starts_with("nvidia-cudnn")) {
    fix = context.commands().install({cudnn.package + "==" + built.str()});
  } else if (framework.module == "torch" && framework.cuda_version) {
    // Its version of cuDNN is known only from the wheel that it pins.
    fix = context.commands().install(
        {nvidia_product_of("cudnn")->wheel_for(*framework.cuda_version) + "==" + built.str()});
  }
  Finding finding{
      .id = "cudnn-older-than-build",
      .severity = severity_of_mismatch(framework, "cuDNN"),
      .summary = fmt::format("{} gets an older cuDNN than it was built for", framework.name),
      .evidence = {library_line(cudnn), fmt::format("needed: cuDNN {} or a later {}.x",
                                                    built.major_minor().str(), built.major())}};
  displace(cudnn, fix).put_in(finding);
  return {finding};
}

}  // namespace

// A library that is opened by its unversioned name may be of any major version, and the wheels of
// cuDNN for two CUDA versions write the same files.
Findings majors_fit_build(const RuleContext& context, const Framework& framework) {
  text::Strings evidence;
  text::Strings needed;
  const auto check = [&](const std::string& product, const std::optional<Version>& built) {
    const auto parts = libraries_of(framework, product);
    if (parts.empty() || !built || !framework.cuda_version) return;
    const Library& library = parts.front();
    const int cuda = framework.cuda_version->major();
    const auto suffix = library.package.rfind("-cu1");
    const bool for_other_cuda =
        suffix != std::string::npos && !library.package.ends_with(fmt::format("-cu{}", cuda));
    if (library.version->major() == built->major() && !for_other_cuda) return;
    evidence.push_back(library_line(library) + (for_other_cuda ? ", from " + library.package : ""));
    needed.push_back(fmt::format("{} {}", product, built->major()));
  };
  check("CUDA runtime", framework.cuda_version);
  check("cuBLAS", framework.cuda_version);
  check("cuDNN", framework.cudnn_version);
  if (needed.empty()) return {};
  const std::string wanted =
      fmt::format("{} for CUDA {}", text::join_with_and(needed), framework.cuda_version->major());
  evidence.push_back("needed: " + wanted);
  return {{.id = "cuda-library-mismatch",
           .severity = context.gpu_expected ? severity_of_mismatch(framework, "") : Severity::note,
           .summary = fmt::format(
               "on a GPU, {} gets CUDA libraries of another major version than it was built for",
               framework.name),
           .evidence = evidence,
           .fix = fmt::format("install {}, and put their folder first in {}", wanted,
                              context.library_path_variable())}};
}

Findings judge_cuda_stack(const RuleContext& context, const Framework& framework) {
  if (framework.build != Build::cuda) return {};
  Findings findings;
  if (framework.run.gpu_available != true) findings = driver_supports_build(context, framework);
  append(findings, parts_agree(framework, "cuBLAS", {.id = "cublas-parts-mixed"}));
  // An older cuDNN that wins also mixes with the parts of the right one, which is no second fault.
  const Findings older = cudnn_fits_build(context, framework);
  append(findings,
         older.empty() ? parts_agree(framework, "cuDNN", {.id = "cudnn-parts-mixed"}) : older);
  append(findings, majors_fit_build(context, framework));
  return findings;
}

Findings judge_toolkits(const RuleContext& context) {
  const Machine& machine = context.machine;
  // The first is the one that builds use. Wheels bring their own runtime, so this is only a note.
  if (!context.gpu_expected || machine.toolkits.empty()) return {};
  const Toolkit& toolkit = machine.toolkits.front();
  if (!toolkit.version || !driver_too_old_for(machine, *toolkit.version)) return {};
  return {
      {.id = "toolkit-newer-than-driver",
       .severity = Severity::note,
       .summary = fmt::format("programs built with the CUDA {} toolkit will not run on this driver",
                              toolkit.version->str()),
       .evidence = {"found: " + driver_description(machine.driver), "toolkit: " + toolkit.path},
       .fix = "if you compile CUDA code, " + update_driver(machine, *toolkit.version)}};
}

}  // namespace gpuvet

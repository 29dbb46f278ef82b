#include "diagnosis/rules/import_order.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "diagnosis/rules/cuda_stack.h"
#include "diagnosis/rules/loading.h"

namespace gpuvet {
namespace {

// What goes wrong for the second because of a library that it takes from the first.
std::optional<Finding> harm_of(const RuleContext& context, const OrderEffect& effect) {
  Findings findings = judge_load(context, effect.second.on_import);
  if (!findings.empty()) return findings.front();
  append(findings, judge_load(context, effect.second.on_gpu_use));
  append(findings, judge_cuda_stack(context, effect.second));
  for (const Finding& finding : findings) {
    const std::string evidence = text::join(finding.evidence, "\n");
    const auto is_involved = [&](const Library& library) {
      return text::contains(evidence, *library.path);
    };
    if (std::ranges::any_of(effect.taken, is_involved)) return finding;
  }
  return std::nullopt;
}

bool works_reversed(const RuleContext& context, const Surroundings& surroundings,
                    const OrderEffect& effect) {
  return std::ranges::none_of(surroundings.order_effects, [&](const OrderEffect& other) {
    return other.first == effect.second.module && other.second.module == effect.first &&
           harm_of(context, other);
  });
}

bool comes_before(const text::Strings& modules, const std::string& first,
                  const std::string& second) {
  return has(modules, second) &&
         std::ranges::find(modules, first) < std::ranges::find(modules, second);
}

Finding order_finding(const OrderEffect& effect, const Finding& harm, bool reversible) {
  const std::string& second = effect.second.module;
  Finding finding{.id = "import-order",
                  .severity = Severity::warning,
                  .summary = fmt::format("{} does not work when {} is imported before it", second,
                                         effect.first),
                  .fix = fmt::format("use {} and {} in separate processes", effect.first, second)};
  const std::string symptoms = text::join(harm.evidence, "\n");
  for (const Library& library : effect.taken) {
    if (effect.taken.size() > 1 && !text::contains(symptoms, *library.path)) continue;
    finding.evidence.push_back(fmt::format("found: {} loads {}", effect.first, *library.path));
    finding.evidence.push_back(
        fmt::format("not used: {} (a process holds one library of each name)",
                    library.other_copies.front().path));
  }
  finding.evidence.push_back("effect: " + harm.summary);
  if (reversible) {
    finding.evidence.emplace_back("tried: in the model, the other order works");
    finding.fix = fmt::format("import {} before {}", second, effect.first);
  } else {
    finding.evidence.emplace_back("tried: in the model, the other order fails too");
  }
  return finding;
}

Finding openmp_finding(const RuleContext& context, const std::vector<Library>& runtimes) {
  Finding finding{
      .id = "openmp-duplicate",
      .fix =
          "install NumPy and the framework with one installer, so that they share one runtime\n"
          "KMP_DUPLICATE_LIB_OK=TRUE hides the error, and can give wrong results"};
  for (const Library& runtime : runtimes) {
    finding.evidence.push_back(fmt::format("found: {}, from {}", *runtime.path,
                                           context.package_and_version(runtime.package)));
  }
  const Package* mkl = find_by(context.python->packages, &Package::name, "mkl");
  if (mkl != nullptr && mkl->installer == "conda") {
    finding.fix = "use a NumPy without MKL, which brings the second copy:\n" +
                  context.commands().install({"libblas=*=*openblas", "numpy"}, "conda");
  }
  return finding;
}

}  // namespace

void judge_import_order(const RuleContext& context, const Record& record,
                        const text::Strings& imports, Findings& findings) {
  for (const OrderEffect& effect : record.surroundings.order_effects) {
    const auto harm = harm_of(context, effect);
    const bool asked_for = comes_before(imports, effect.first, effect.second.module);
    if (!harm || (!imports.empty() && !asked_for)) continue;
    Finding finding =
        order_finding(effect, *harm, works_reversed(context, record.surroundings, effect));
    if (asked_for) {
      const Framework& second =
          *find_by(record.frameworks, &Framework::module, effect.second.module);
      if (second.run.used_gpu ||
          (second.run.imported() && !effect.second.on_import.problems.empty()))
        continue;
      if (replace_errors(findings, second.name, finding)) continue;
    }
    findings.push_back(std::move(finding));
  }
}

void judge_openmp(const RuleContext& context, const Record& record, Findings& findings) {
  const auto& runtimes = record.surroundings.openmp_runtimes;
  for (const Framework& framework : record.frameworks) {
    if (!text::contains(framework.run.worker.errors, "OMP: Error #15")) continue;
    Finding finding = openmp_finding(context, runtimes);
    finding.summary = "two OpenMP runtimes are loaded, and the second ends the process";
    finding.evidence.emplace_back("printed: OMP: Error #15");
    if (replace_errors(findings, framework.name, finding)) return;
  }
  // On Windows torch loads its copy by its path and MKL finds conda's, so both start.
  const auto in_folder = [&](std::string_view name) {
    return std::ranges::any_of(runtimes, [&](const Library& runtime) {
      return runtime.name == "libiomp5md.dll" &&
             path::filename(path::parent(*runtime.path)) == name;
    });
  };
  const Package* torch = find_by(context.python->packages, &Package::name, "torch");
  const Package* mkl = find_by(context.python->packages, &Package::name, "mkl");
  if (in_folder("lib") && in_folder("bin") && torch != nullptr && mkl != nullptr &&
      mkl->installer == "conda") {
    Finding finding = openmp_finding(context, runtimes);
    finding.severity = Severity::warning;
    finding.summary =
        "PyTorch and conda's MKL each bring Intel's OpenMP; using both can end in OMP: Error #15";
    findings.push_back(std::move(finding));
  }
}

}  // namespace gpuvet

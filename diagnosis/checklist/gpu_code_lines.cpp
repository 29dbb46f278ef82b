#include "diagnosis/checklist/gpu_code_lines.h"

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "core/base/path.h"
#include "diagnosis/rules/builds/kernel_fit.h"

namespace gpuvet {
namespace {

Outcome outcome_of(const LibraryFit& one, const FrameworkFit& fits) {
  if (one.predates_gpu()) return Outcome::unknown;
  if (one.fit <= Fit::compiled) return Outcome::passed;
  return fits.depends_on(one) ? Outcome::failed : Outcome::skipped;
}

std::optional<CheckLine> kernel_line(const Facts& facts, const Gpu& gpu) {
  CheckLine line{say("check-kernels.name"), Outcome::passed};
  std::vector<const GpuCode*> listed;
  std::size_t native = 0;
  for (const Framework& framework : facts.frameworks) {
    if (framework.incidental) continue;
    const FrameworkFit fits = fit_of(facts, framework, gpu);
    for (const LibraryFit& one : fits.libraries) {
      if (has(listed, one.code)) continue;
      listed.push_back(one.code);
      if (one.fit == Fit::cubin) ++native;
      if (one.fit == Fit::cubin && one.role == LibraryRole::optional) continue;
      const Outcome outcome = outcome_of(one, fits);
      line.steps.push_back({one.library->name, outcome, one.describe(gpu)});
      if (line.outcome != Outcome::failed && outcome > Outcome::passed) line.outcome = outcome;
    }
  }
  line.detail =
      say("check-kernels.detail",
          {{"gpu", name_and_architecture(gpu)}, {"native", native}, {"all", listed.size()}});
  return listed.empty() ? std::nullopt : std::optional(line);
}

}  // namespace

Checklist kernel_lines(const Situation& situation) {
  // What a real run has shown needs no prediction beside it.
  const bool all_ran = std::ranges::all_of(
      situation.packages, [](const Framework& one) { return one.run.used_gpu || !one.computes; });
  if (!situation.gpu_expected || all_ran) return {};
  Checklist lines;
  for (const Gpu& gpu : gpus_in_question(situation.machine)) {
    if (auto line = kernel_line(situation.facts, gpu)) lines.push_back(*std::move(line));
  }
  return lines;
}

Checklist architecture_lines(const std::vector<GpuCode>& code) {
  if (code.empty()) return {};
  CheckLine line{say("check-kernels.name-of-files"), Outcome::passed,
                 say("check-kernels.files", {{"count", code.size()}})};
  for (const GpuCode& one : code) {
    line.steps.push_back({path::filename(one.path),
                          one.complete ? Outcome::passed : Outcome::unknown,
                          architectures_of(one)});
  }
  return {line};
}

}  // namespace gpuvet

#include "diagnosis/rules/survey_of_all.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

void summarise_environment(const Result<Record>& checked, EnvironmentSummary& environment,
                           Record& survey) {
  Check line{.name = environment.interpreter, .outcome = Outcome::unknown};
  if (checked) {
    environment.verdict = checked->verdict;
    for (const Framework& framework : checked->frameworks) {
      if (!framework.location.empty())
        environment.frameworks.push_back(framework.module + " " + framework.version);
    }
    for (Finding finding : checked->findings) {
      if (finding.severity != Severity::error) continue;
      finding.stops = {environment.interpreter};
      merge_finding(survey.findings, std::move(finding));
    }
    const VerdictStatus status = environment.verdict.status;
    if (status != VerdictStatus::unknown)
      line.outcome = environment.frameworks.empty() ? Outcome::skipped : Outcome::passed;
    if (status == VerdictStatus::broken) line.outcome = Outcome::failed;
    line.detail = fmt::format(
        "{}, Python {}, {}", name_of(status), checked->python->version.str(),
        environment.frameworks.empty() ? "no framework" : text::join(environment.frameworks, ", "));
  } else {
    environment.verdict.summary = checked.error().message;
    line.detail = environment.verdict.summary;
  }
  if (!environment.kernels.empty())
    line.detail += "; Jupyter kernel " + text::join(environment.kernels, ", ");
  survey.checks.push_back(std::move(line));
}

void conclude_survey(Record& survey) {
  const auto count = [&](VerdictStatus status) {
    return std::ranges::count_if(survey.environments,
                                 [&](const auto& one) { return one.verdict.status == status; });
  };
  // One environment that is broken, or else one that can use the GPU, speaks for the machine.
  for (const auto status :
       {VerdictStatus::cpu_only, VerdictStatus::gpu_expected, VerdictStatus::broken}) {
    if (count(status) > 0) survey.verdict.status = status;
  }
  survey.verdict.summary =
      fmt::format("Read {} without running any; {} broken.",
                  text::counted(survey.environments.size(), "Python environment"),
                  count(VerdictStatus::broken));
}

}  // namespace gpuvet

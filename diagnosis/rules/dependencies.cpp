#include "diagnosis/rules/dependencies.h"

#include <fmt/core.h>

#include "core/base/lists.h"
#include "diagnosis/rules/kernels.h"
#include "diagnosis/rules/loading.h"
#include "diagnosis/rules/verdict.h"
#include "probes/loader/windows_search.h"

namespace gpuvet {

void diagnose_dependencies(Record& record, const LoadPrediction& prediction) {
  const RuleContext context{*record.machine, record.python ? &*record.python : nullptr};
  // Seen alone, a plug-in lacks the symbols that the program which loads it will supply.
  LoadPrediction certain = prediction;
  LoadPrediction doubtful;
  LoadPrediction left_to_package;
  std::erase_if(certain.problems, [&](const LoadProblem& problem) {
    if (find_by(problem.other_copies, &OtherCopy::reason, not_searched::in_package) != nullptr) {
      left_to_package.problems.push_back(problem);
      return true;
    }
    const bool in_doubt =
        !record.python && problem.fault == LoadFault::missing_symbol && problem.library.empty();
    if (in_doubt) doubtful.problems.push_back(problem);
    return in_doubt;
  });
  record.findings = judge_load(context, certain);
  for (Finding& finding : judge_load(context, doubtful)) {
    finding.severity = Severity::warning;
    finding.fix =
        "nothing, if the program that loads it has these symbols; --python checks that for Python";
    record.findings.push_back(std::move(finding));
  }
  for (Finding& finding : judge_load(context, left_to_package)) {
    finding.severity = Severity::warning;
    finding.fix =
        "nothing, if the package works: it may add that folder itself. Otherwise, " + finding.fix;
    record.findings.push_back(std::move(finding));
  }
  append(record.findings, judge_replacements(context, prediction));

  const Library& file = prediction.libraries.front();
  const auto unchecked = std::ranges::count(prediction.libraries, true, &Library::unchecked);
  const std::size_t count = prediction.libraries.size() - 1;
  std::string summary = fmt::format("All {} libraries that {} needs were found.", count, file.name);
  if (count == 0) summary = file.name + " needs no library.";
  if (count == 1) summary = fmt::format("The one library that {} needs was found.", file.name);
  if (unchecked > 0) {
    summary = fmt::format("Nothing that {} needs is known to be missing: {} found, {} not checked.",
                          file.name, count - unchecked, unchecked);
  }
  if (!left_to_package.problems.empty()) {
    summary = fmt::format("{} loads only if its package adds the folder of {} to the search.",
                          file.name, left_to_package.problems.front().library);
  }
  record.libraries = prediction.libraries;
  record.checks = architecture_checks(record.gpu_code);
  record.verdict = broken_verdict(record.findings).value_or(Verdict{.summary = summary});
}

}  // namespace gpuvet

#include "diagnosis/rules/loading/windows_errors.h"

#include "catalog/fact_words.h"

namespace gpuvet {

Words searched_line(const LoadProblem& problem) {
  Lines steps;
  for (const SearchStep step : problem.steps) steps.push_back(words_for(Search{step}));
  return steps.empty() ? Words() : say("load.searched", {{"steps", list_of(Joint::comma, steps)}});
}

Words windows_error_line(const LoadProblem& problem) {
  if (problem.steps.empty()) return {};
  switch (problem.fault) {
    case LoadFault::not_found:
      return say("windows-error.126");
    case LoadFault::missing_version:
      return say("windows-error.1114");
    case LoadFault::missing_symbol:
      return !problem.symbols.empty() && problem.symbols.front().starts_with('#')
                 ? say("windows-error.182")
                 : say("windows-error.127");
    default:
      return say("windows-error.193");
  }
}

}  // namespace gpuvet

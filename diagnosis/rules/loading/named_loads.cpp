#include "diagnosis/rule.h"
#include "diagnosis/rules/loading/load_claims.h"

namespace gpuvet::rules {
namespace {

Claims named_loads_of(const Situation& situation, const Examined& package) {
  if (!package.gpu_expected || package.run.used_gpu) return {};
  const Claims faults = load_claims(situation, package, Stage::gpu_use, package.on_demand);
  if (faults.empty()) return {};
  text::Strings libraries;
  Lines lines{say("evidence.predicted", {{"what", faults.front().summary}})};
  for (const LoadProblem& problem : package.on_demand.problems) {
    add_once(libraries, problem.library);
    if (!problem.chain.empty())
      add_once(lines, say("library-may-be-missing.named", {{"file", problem.chain.front()}}));
  }
  return only(about(
      package, Stage::gpu_use,
      {.code = Code::library_may_be_missing,
       .summary =
           say("library-may-be-missing.summary", {{"name", package.name},
                                                  {"libraries", list_of(Joint::all, libraries)},
                                                  {"count", libraries.size()}}),
       .evidence = lines,
       .remedy = Remedy(say("library-may-be-missing.fix")).then(faults.front().remedy),
       .depth = Depth::suspicion}));
}

}  // namespace

// The CUDA libraries that a package's files name. A name that is never opened is no error.
Claims named_loads(const Situation& situation) {
  return of_each_package(situation, named_loads_of);
}

}  // namespace gpuvet::rules

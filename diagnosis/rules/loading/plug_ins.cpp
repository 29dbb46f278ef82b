
#include "diagnosis/rule.h"
#include "diagnosis/rules/loading/load_claims.h"

namespace gpuvet::rules {
namespace {

Claims plug_ins_of(const Situation& situation, const Examined& package) {
  if (package.run.imported()) return {};
  const Claims faults = load_claims(situation, package.on_plug_ins);
  if (faults.empty()) return {};
  return only(
      about(package, Stage::none,
            {.code = Code::plug_in_not_loadable,
             .summary = say("plug-in-not-loadable.summary", {{"name", package.name}}),
             .evidence = {say("evidence.predicted", {{"what", faults.front().summary}})},
             .remedy = Remedy(say("plug-in-not-loadable.fix")).then(faults.front().remedy)}));
}

}  // namespace

// Native modules that the import may never load.
Claims plug_ins(const Situation& situation) { return of_each_package(situation, plug_ins_of); }

}  // namespace gpuvet::rules

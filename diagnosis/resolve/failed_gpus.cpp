#include "diagnosis/resolve/failed_gpus.h"

#include <algorithm>

#include "core/facts/tried_gpus.h"
#include "core/facts/visible_devices.h"
#include "diagnosis/resolve/relations.h"

namespace gpuvet {
namespace {

void name_gpus(const Machine& machine, const FrameworkRun& run, Claim& error) {
  text::Strings failing;
  text::Strings working;
  for (const GpuTrial& trial : run.gpus) {
    const std::string card = numbered_gpu(trial.index, trial.name);
    if (is_failure(trial.outcome)) failing.push_back(card);
    if (trial.outcome == Outcome::passed) working.push_back(card);
  }
  const Words gpus = list_of(Joint::all, failing);
  if (!failing.empty()) error.evidence.push_back(say("failed-gpus.fails-on", {{"gpus", gpus}}));
  if (working.empty()) return;
  error.evidence.push_back(say("failed-gpus.works-on", {{"gpus", list_of(Joint::all, working)}}));
  std::vector<int> kept = working_gpus(run);
  if (failing.empty()) {
    kept.resize(1);  // They fail only together.
  } else {
    error.summary = say("failed-gpus.summary",
                        {{"error", error.summary}, {"gpus", gpus}, {"count", failing.size()}});
  }
  error.remedy = error.remedy.or_else(
      set_variable(machine.shell, visible_devices_variable, visible_devices_for(machine, kept))
          .introduced_by(say("failed-gpus.fix")));
}

}  // namespace

void name_failed_gpus(const Situation& situation, Causes& causes) {
  for (const Examined& package : situation.packages) {
    if (package.run.gpus.empty() || package.run.used_gpu) continue;
    const auto error = std::ranges::find_if(causes, [&](const Cause& cause) {
      return cause.severity == Severity::error && package_of(situation, cause.claim) == &package;
    });
    if (error != causes.end()) name_gpus(situation.machine, package.run, error->claim);
  }
}

}  // namespace gpuvet

#include "diagnosis/rules/watch/watched_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/gpu_runtimes.h"

namespace gpuvet {
namespace {

const Library* first_loaded(const Facts& facts, bool (*is_wanted)(std::string_view)) {
  const auto found = std::ranges::find_if(facts.libraries, is_wanted, &Library::name);
  return found == facts.libraries.end() ? nullptr : &*found;
}

}  // namespace

WatchedJob::WatchedJob(const Situation& situation)
    : watch(situation.facts.watch.value()),
      machine(situation.machine),
      totals(totals_of(watch)),
      gpu_expected(situation.gpu_expected),
      driver(first_loaded(situation.facts, is_cuda_driver)),
      other_runtime(first_loaded(situation.facts, is_other_gpu_runtime)) {}

bool WatchedJob::may_have_gpu() const {
  const bool answer_pending =
      machine.driver.nvml.path && totals.heard_seconds == 0 && watch.sampler_trouble.empty();
  return machine.has_nvidia_gpu() || driver != nullptr || answer_pending;
}

const Examined* package_at_fault(const Situation& situation) {
  const std::string error = error_line_of(situation.facts.watch->error_output);
  const auto failure = failure_of({.steps = {{StepKind::import, Outcome::failed, error}}});
  for (const Examined& package : situation.packages) {
    if (package.failure || (package.location.empty() && package.module == failure->module))
      return &package;
  }
  return nullptr;
}

Words ending_in_words(const Watch& watch) {
  if (watch.signal) return say("check-job.signal", {{"signal", *watch.signal}});
  const auto exit = watch.exit_status;
  if (!exit) return {};
  // Windows writes these in hexadecimal.
  const std::string status =
      *exit < 0 ? fmt::format("0x{:08X}", static_cast<unsigned>(*exit)) : std::to_string(*exit);
  return say("check-job.exit", {{"status", status}});
}

Words failure_in_words(const Watch& watch) {
  const std::string error = error_line_of(watch.error_output);
  if (!error.empty())
    return say("job-failed.summary", {{"program", watch.program}, {"error", error}});
  return say("job-failed.summary-silent",
             {{"program", watch.program}, {"ending", ending_in_words(watch)}});
}

Words share_in_words(double share) {
  return share > 0 && share < 0.01 ? say("job.tiny-share") : with_decimals(100 * share) + "%";
}

Words cores_in_words(double count) {
  return say("job.cores", {{"count", with_decimals(count, 2)}});
}

}  // namespace gpuvet

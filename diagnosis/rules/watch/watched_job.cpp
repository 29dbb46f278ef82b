#include "diagnosis/rules/watch/watched_job.h"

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

Words share_in_words(double share) {
  return share > 0 && share < 0.01 ? say("job.tiny-share") : with_decimals(100 * share) + "%";
}

Words cores_in_words(double count) {
  return say("job.cores", {{"count", with_decimals(count, 2)}});
}

}  // namespace gpuvet

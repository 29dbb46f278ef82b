#include "harness/workers/framework_run.h"

#include <span>
#include <utility>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/facts/architecture.h"
#include "core/facts/visible_devices.h"
#include "harness/cli/progress.h"
#include "harness/workers/framework_variables.h"
#include "harness/workers/gpu_trials.h"
#include "harness/workers/worker.h"
#include "kernels/common/host_clock.h"
#include "platform/files/temporary_folder.h"
#include "probes/packages/frameworks.h"
#include "probes/python/worker_script.h"

namespace gpuvet {
namespace {

struct JobNumber {
  int job = 0;
  GPUVET_FIELDS(job)
};

// The step that was under way ended as the worker did.
void conclude(FrameworkRun& run, const WorkerRun& worker) {
  run.worker = worker;
  if (run.steps.empty()) {
    run.steps.push_back({StepKind::import, Outcome::unknown});
    // It never reached the framework, so the framework is not to blame.
    if (worker.outcome == Outcome::crashed) run.worker.outcome = Outcome::unknown;
  }
  if (RunStep& last = run.steps.back(); last.outcome == Outcome::unknown) {
    last.outcome = run.worker.outcome;
    last.detail = "Python " + worker.ending;
  }
}

class Runner {
 public:
  Runner(const Facts& facts, double timeout_seconds)
      : facts_(facts), timeout_seconds_(timeout_seconds) {
    if (const Driver& driver = facts.machine->driver; driver.works()) {
      capability_ = Architecture::of(driver.cuda.answer.gpus.front().compute_capability).number;
    }
  }

  // Importing PyTorch takes seconds, so its extensions share a process. One that fails there is
  // tried again at the head of a new one, so that no failure is another's doing.
  void run(std::span<Framework* const> frameworks, const text::Strings& imported_first) const {
    if (frameworks.empty()) return;
    const std::vector<int> gpus = gpus_for(*frameworks.front());
    for (auto rest = frameworks; !rest.empty();) {
      const std::size_t last = run_in_one_process(rest, imported_first, gpus);
      const bool again = last > 0 && rest[last]->run.failed_step() != nullptr;
      rest = rest.subspan(again ? last : last + 1);
    }
    for (Framework* framework : frameworks) {
      if (!can_tell_gpus_apart(*framework)) continue;
      try_each_gpu(offered(), gpus, *framework, [&](int index) {
        Framework copy = *framework;
        run_in_one_process(std::vector{&copy}, imported_first, {index});
        return copy.run;
      });
    }
  }

 private:
  const std::vector<Gpu>& offered() const { return facts_.machine->driver.cuda.answer.gpus; }

  // The run of the PyTorch on whose tensors `framework` computes.
  const FrameworkRun* torch_under(const Framework& framework) const {
    const Framework* torch = find_by(facts_.frameworks, &Framework::module, "torch");
    const bool uses_it = has(framework.needs, "torch") || framework.module == "triton";
    return torch != nullptr && uses_it ? &torch->run : nullptr;
  }

  // A card on which PyTorch fails would stop all that builds on it.
  std::vector<int> gpus_for(const Framework& framework) const {
    const FrameworkRun* torch = torch_under(framework);
    std::vector<int> indices = torch != nullptr ? working_gpus(*torch) : std::vector<int>{};
    if (!indices.empty()) return indices;
    for (const Gpu& gpu : offered()) indices.push_back(gpu.index);
    return indices;
  }

  bool can_tell_gpus_apart(const Framework& framework) const {
    if (framework.computes) return framework.build != Build::cpu;
    const FrameworkRun* torch = torch_under(framework);
    return torch != nullptr && !working_gpus(*torch).empty();
  }

  // Returns the index of the last one that was started.
  std::size_t run_in_one_process(std::span<Framework* const> frameworks,
                                 const text::Strings& imported_first,
                                 const std::vector<int>& gpus) const {
    const Progress progress("Trying " + frameworks.front()->name +
                            (frameworks.size() > 1 ? " and others" : ""));
    const TemporaryFolder scratch;
    WorkerRequest request{.scratch = scratch.path(), .capability = capability_};
    for (Framework* framework : frameworks) {
      framework->run = {};
      request.jobs.push_back({framework->module, imported_first, framework->native_modules,
                              std::string(kind_of(framework->module).adapter)});
    }
    std::size_t current = 0;
    HostClock clock;
    const auto on_message = [&](std::string_view message) {
      const auto job =
          static_cast<std::size_t>(json::decode<JobNumber>(message).value_or(JobNumber{}).job);
      auto latest = json::decode<FrameworkRun>(message);
      if (!latest || job >= frameworks.size()) return;
      if (std::exchange(current, job) != job) clock = {};
      FrameworkRun& run = frameworks[job]->run;
      latest->startup_seconds = run.startup_seconds;
      if (run.startup_seconds == 0 && latest->imported()) {
        latest->startup_seconds = clock.seconds();
      }
      run = *std::move(latest);
    };
    VariableChanges variables = framework_variables(scratch.path());
    if (gpus.size() < offered().size())
      variables[visible_devices_variable] = visible_devices_for(*facts_.machine, gpus);
    const WorkerRun worker = run_worker({.arguments = worker_arguments(facts_.python->interpreter),
                                         .variables = variables,
                                         .input = worker_script(request),
                                         .timeout_seconds = timeout_seconds_,
                                         .on_message = on_message});
    for (Framework* earlier : frameworks.first(current))
      earlier->run.worker.outcome = Outcome::passed;
    conclude(frameworks[current]->run, worker);
    return current;
  }

  const Facts& facts_;
  double timeout_seconds_;
  int capability_ = 0;
};

bool can_be_tried(const Facts& facts, const Framework& framework) {
  const Framework* torch = find_by(facts.frameworks, &Framework::module, "torch");
  // One with no file in sight is tried too: it may be built in, or come from an import hook.
  return !has(framework.needs, "torch") || (torch != nullptr && torch->run.imported());
}

void settle_unlocated(Framework& framework) {
  if (!framework.location.empty()) return;
  // What an uninstall leaves behind imports as an empty namespace, which has no version.
  const auto& steps = framework.run.steps;
  if (framework.run.imported() && (steps.size() < 2 || !is_failure(steps[1].outcome))) {
    framework.location = "built in, or from an import hook";
  } else {
    framework.run = {};
  }
}

}  // namespace

void run_frameworks(Facts& facts, bool in_order, double timeout_seconds) {
  if (facts.frameworks.empty()) return;
  const Runner runner(facts, timeout_seconds);
  text::Strings imported;
  std::vector<Framework*> extensions;
  for (Framework& framework : facts.frameworks) {
    if (!can_be_tried(facts, framework)) continue;
    if (!in_order && has(framework.needs, "torch")) {
      extensions.push_back(&framework);
      continue;
    }
    runner.run(std::vector{&framework}, imported);
    settle_unlocated(framework);
    if (in_order && framework.run.imported()) imported.push_back(framework.module);
  }
  runner.run(extensions, {"torch"});
}

}  // namespace gpuvet

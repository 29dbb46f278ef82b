#include "harness/bench/runner.h"

#include <algorithm>
#include <cmath>

#include "catalog/language.h"
#include "catalog/reasons.h"
#include "core/base/lists.h"
#include "core/facts/figure_names.h"
#include "harness/bench/job_run.h"
#include "harness/bench/measurement_rows.h"
#include "harness/bench/roof_run.h"
#include "harness/bench/spare_time.h"
#include "harness/bench/timing/sampling.h"
#include "harness/cli/progress.h"
#include "kernels/common/host_clock.h"
#include "kernels/suite.h"
#include "platform/hardware/cpu.h"
#include "platform/processes/interrupt.h"

namespace gpuvet {
namespace {

// Setting a row up and checking it, until the first rows have shown how long that takes.
constexpr double usual_overhead_seconds = 0.08;
// The control of a GPU row is the time that the FMA kernel takes for this much work.
constexpr double control_gflop = 1;

class Runner {
 public:
  explicit Runner(const BenchPlan& plan) : plan_(plan), jobs_(plan.jobs.begin(), plan.jobs.end()) {
    for (const BenchRequest& request : plan.roofs) roofs_.push_back({request});
    for (const BenchJob& job : plan.jobs) rounds_ = std::max(rounds_, job.rounds);
  }

  void run() {
    double last_round_seconds = 0;
    for (int round = 0; round < rounds_ && !is_interrupted(); ++round) {
      const double started = clock_.seconds();
      if (round > 0 && started + last_round_seconds > plan_.limit_seconds) break;
      for (RoofRun& roof : roofs_) {
        const Progress progress(tr("bench-progress.roofs", {{"round", round + 1}}));
        if (!is_interrupted() && is_due(roof, round)) roof.visit(round);
      }
      for (JobRun& job : jobs_) {
        if (!is_interrupted() && round < job.job.rounds) visit(job, round);
      }
      last_round_seconds = clock_.seconds() - started;
      if (plan_.has_spare_time) add_spare_rounds(round + 1);
    }
  }

  void finish(Facts& facts) {
    for (const JobRun& job : jobs_) {
      if (!job.job.without_variable.empty()) {
        add_trial(job, facts.measurements);
        continue;
      }
      std::vector<Measurement> rows = job.rows;
      for (std::size_t index = 0; index < rows.size(); ++index) {
        set_against_roof(rows[index], job.job.request.tasks[index], *facts.machine);
      }
      drop_repeated_skips(rows);
      append(facts.measurements, std::move(rows));
    }
    for (const RoofRun& roof : roofs_) {
      if (roof.best.fma_gflops || !is_interrupted()) facts.roofs.push_back(roof.best);
      const auto says_as_much = [&](const Measurement& row) {
        return row.backend == builtin_backend && row.device_index == roof.best.device_index &&
               is_failure(row.outcome);
      };
      if (roof.fault && std::ranges::none_of(facts.measurements, says_as_much))
        facts.measurements.push_back(*roof.fault);
    }
  }

 private:
  void add_spare_rounds(int done) {
    rounds_ = 1;
    for (std::size_t index = 0; index < jobs_.size(); ++index) {
      JobRun& job = jobs_[index];
      const double seconds =
          job.open_tasks().empty() ? 0 : spare_seconds_for(job.rows, has_hypervisor_);
      const auto fitting = static_cast<int>(done * seconds / clock_.seconds());
      job.job.rounds = std::max(plan_.jobs[index].rounds, fitting);
      rounds_ = std::max(rounds_, job.job.rounds);
    }
  }

  const RoofRun* roof_of(const Measurement& row) const {
    for (const RoofRun& roof : roofs_) {
      if (roof.request.row.device == row.device &&
          roof.request.row.device_index == row.device_index)
        return &roof;
    }
    return nullptr;
  }

  // A GPU's roof is its rows' control. The CPU's needs only a few tries.
  bool is_due(const RoofRun& roof, int round) const {
    if (roof.request.row.device == Device::cpu) return round % 4 == 0;
    return std::ranges::any_of(jobs_, [&](const JobRun& job) {
      return job.job.request.row.device_index == roof.request.row.device_index &&
             round < job.job.rounds;
    });
  }

  static double planned_seconds(const JobRun& job, std::size_t tasks) {
    return static_cast<double>(tasks) * (job.job.request.seconds + usual_overhead_seconds);
  }

  // What is planned and not yet done, stretched as far as what is done has been.
  double seconds_left(const JobRun& current, int round, std::size_t tasks_done) const {
    const double in_job = planned_seconds(current, tasks_done);
    double left = -in_job;
    for (const JobRun& job : jobs_) {
      left += planned_seconds(job, job.open_tasks().size()) *
              std::max(job.job.rounds - round - (&job < &current ? 1 : 0), 0);
    }
    const double done = planned_seconds_done_ + in_job;
    if (current.job.request.burns)
      return std::max(done + left - clock_.seconds(), left - current.job.request.seconds);
    constexpr double trust_in_plan = 2;
    left *= (clock_.seconds() + trust_in_plan) / (done + trust_in_plan);
    return round == 0 ? left : std::min(left, plan_.limit_seconds - clock_.seconds());
  }

  void visit(JobRun& job, int round) {
    const std::vector<std::size_t> open = job.open_tasks();
    if (open.empty()) return;
    std::optional<Progress> progress;
    const auto show = [&](std::size_t tasks_done) {
      const double left = std::max(seconds_left(job, round, tasks_done), 1.0);
      progress.emplace(
          tr("bench-progress.job", {{"round", round + 1},
                                    {"workload", name_of(job.job.request.row.workload)},
                                    {"backend", tr_bench_name(job.job.title)},
                                    {"seconds", with_decimals(left)}}));
    };
    show(0);
    job.visit(round, show);
    planned_seconds_done_ += planned_seconds(job, open.size());

    const RoofRun* roof = roof_of(job.job.request.row);
    if (job.job.request.row.device == Device::cpu || roof == nullptr || !roof->latest_gflops)
      return;
    for (Measurement& row : job.rows) {
      if (std::ssize(row.rounds) == round + 1) {
        row.rounds.back().control_seconds = with_six_digits(control_gflop / *roof->latest_gflops);
      }
    }
  }

  void set_against_roof(Measurement& row, const Task& task, const Machine& machine) const {
    if (row.conditions && row.conditions->others_busy.value_or(0) < 0)
      row.conditions->others_busy = 0;
    const RoofRun* roof = roof_of(row);
    if (roof == nullptr) return;
    add_expectation(row, suite_of(task.workload).work_of(task), roof->best,
                    tensor_rates_of(machine, row.device_index));
    if (row.conditions && row.device == Device::gpu)
      row.conditions->others_busy = roof->others_busy;
  }

  static void add_trial(const JobRun& job, std::vector<Measurement>& rows) {
    const Measurement& trial = job.rows.front();
    const auto row = std::ranges::find_if(rows, [&](const Measurement& one) {
      return one.backend == trial.backend && one.workload == trial.workload &&
             one.dtype == trial.dtype;
    });
    if (row == rows.end() || !row->verified || !trial.verified) return;
    // The same kernels give the same rate, whatever the noise says.
    const bool names_kernels = trial.backend == "openblas";
    if (names_kernels && row->implementation == trial.implementation) return;
    row->figures.push_back({figure_without(job.job.without_variable), *trial.rate, trial.unit});
  }

  const BenchPlan& plan_;
  std::vector<JobRun> jobs_;
  std::vector<RoofRun> roofs_;
  bool has_hypervisor_ = has_hypervisor();
  int rounds_ = 1;
  HostClock clock_;
  double planned_seconds_done_ = 0;
};

}  // namespace

void run_benchmark(const BenchPlan& plan, Facts& facts) {
  Runner runner(plan);
  runner.run();
  runner.finish(facts);
}

}  // namespace gpuvet

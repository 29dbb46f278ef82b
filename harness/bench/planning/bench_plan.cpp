#include "harness/bench/planning/bench_plan.h"

#include <algorithm>
#include <limits>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/facts/backend_libraries.h"
#include "kernels/workloads/gemm/matrices.h"

namespace gpuvet {
namespace {

constexpr double default_timeout_seconds = 30;

// A fifth of the time after which Windows resets a GPU that does not answer.
constexpr double full_launch_seconds = 0.4;
constexpr double quick_launch_seconds = 0.04;
constexpr double quick_seconds = 0.1;

constexpr int usual_rounds = 5;
// A CPU is noisier than a GPU and its workers start quickly, so it gets more where there is time.
constexpr int max_cpu_rounds = 11;
constexpr double cpu_round_seconds = 0.09;
constexpr double min_round_seconds = 0.05;
constexpr double sampling_seconds = 24;  // Shared by the rows of the CPU and one GPU.
constexpr double limit_seconds = 52;
constexpr double roof_seconds = 0.15;

class Planner {
 public:
  Planner(const BenchChoices& choices, const Machine& machine, const BenchLibraries& libraries,
          BenchLength length, double timeout_seconds)
      : choices_(choices),
        machine_(machine),
        libraries_(libraries),
        quick_(length == BenchLength::quick),
        timeout_seconds_(timeout_seconds) {}

  BenchPlan plan() {
    for (const Workload workload : choices_.workloads) {
      const Suite& suite = suite_of(workload);
      for (const Backend& backend : suite.backends) {
        if (!choices_.wants(backend.name)) continue;
        if (backend.device == Device::cpu || choices_.gpus.empty())
          add_job(suite, backend, nullptr);
        if (backend.device == Device::cpu) continue;
        for (const Gpu& gpu : choices_.gpus) add_job(suite, backend, &gpu);
      }
    }
    share_out_time();
    add_roofs();
    return plan_;
  }

 private:
  BenchRequest request_for(Device device, const Gpu* gpu) const {
    const Memory& memory = machine_.memory;
    const Driver& driver = machine_.driver;
    const auto available =
        static_cast<double>(memory.total_bytes == 0 ? 2ULL << 30 : memory.available_bytes);
    BenchRequest request{
        .row = row_on(device, gpu, machine_),
        .backend = {.driver = driver.cuda.path.value_or(""),
                    .threads = choices_.threads,
                    .kernel = choices_.kernel,
                    .host_bytes = static_cast<std::uint64_t>(available * choices_.memory_share),
                    .memory_share = choices_.memory_share},
        .launch_seconds = quick_ ? quick_launch_seconds : full_launch_seconds,
        .timeout_seconds = timeout_seconds_};
    if (gpu == nullptr) return request;
    request.backend.device = gpu->index;
    const DriverAnswer& nvml = driver.nvml.answer;
    if (nvml.worker.outcome == Outcome::passed && nvml.status == 0) {
      request.nvml = driver.nvml.path.value_or("");
    }
    request.pci_address = gpu->pci_address;
    request.hides_processes = machine_.container || machine_.wsl;
    if (machine_.os == Os::windows || machine_.wsl) request.backend.wddm_nvml = request.nvml;
    return request;
  }

  text::Strings copies_of(std::string_view family) const {
    const auto found = libraries_.find(family);
    return found == libraries_.end() ? text::Strings{} : found->second;
  }

  text::Strings folders_of(std::string_view family) const {
    text::Strings folders;
    for (const std::string& file : copies_of(family)) add_once(folders, path::parent(file));
    return folders;
  }

  void add_job(const Suite& suite, const Backend& backend, const Gpu* gpu) {
    BenchJob job{std::string(backend.title), request_for(backend.device, gpu), {""}};
    BenchRequest& request = job.request;
    request.row.workload = suite.workload;
    request.row.backend = backend.name;
    request.tasks = tasks_for(choices_, suite, backend, gpu);
    request.keeps_size = suite.workload == Workload::gemm && choices_.shape;
    if (request.tasks.empty()) return;
    if (!backend.library.empty()) job.libraries = copies_of(backend.library);
    const BackendLibrary* library = library_of_backend(backend.name);
    if (library != nullptr && library->loads_parts)
      job.late_folders = backend.device == Device::gpu ? folders_of("cublas") : text::Strings{};
    if (job.libraries.empty()) request.row.reason = job.title + " was not found";
    if (backend.device == Device::gpu && gpu == nullptr)
      request.row.reason = "no CUDA GPU is usable";
    if (!request.row.reason.empty()) request.tasks.resize(1);
    plan_.jobs.push_back(job);
    if (!quick_ && suite.workload == Workload::gemm && request.row.reason.empty() &&
        library != nullptr)
      add_trials(job, *library);
  }

  void add_trials(BenchJob job, const BackendLibrary& library) {
    job.request.tasks.resize(1);
    for (const std::string& variable : text::words(library.kernel_variables)) {
      if (!machine_.variables.contains(variable)) continue;
      job.without_variable = variable;
      plan_.jobs.push_back(job);
    }
  }

  void share_out_time() {
    // Each further GPU brings its own time.
    const auto machines = static_cast<double>(std::max<std::size_t>(choices_.gpus.size(), 1));
    double rows = 0;
    for (const BenchJob& job : plan_.jobs) {
      if (!job.request.row.reason.empty()) continue;
      rows += static_cast<double>(job.request.tasks.size()) /
              (job.request.row.device == Device::gpu ? machines : 1);
    }
    const double fair_share = std::clamp(sampling_seconds / std::max(rows, 1.0),
                                         usual_rounds * min_round_seconds, max_row_seconds);
    const double seconds = quick_ ? quick_seconds : choices_.seconds.value_or(fair_share);
    const bool burns = seconds > max_row_seconds;
    const auto rounds_of = [seconds](double each, int most) {
      return std::clamp(static_cast<int>(seconds / each + 1e-9), 1, most);
    };
    plan_.limit_seconds = limit_seconds * machines * (choices_.breadth == Breadth::full ? 4 : 1);
    for (BenchJob& job : plan_.jobs) {
      if (!quick_ && !burns) job.rounds = rounds_of(min_round_seconds, usual_rounds);
      if (job.rounds > 1 && job.request.row.device == Device::cpu) {
        job.rounds = std::max(job.rounds, rounds_of(cpu_round_seconds, max_cpu_rounds));
      }
      job.request.burns = burns && job.without_variable.empty();
      job.request.row.sustained = job.request.burns;
      job.request.seconds =
          job.request.burns ? seconds : std::min(seconds, max_row_seconds) / job.rounds;
      job.rounds = choices_.rounds.value_or(job.rounds);
      job.request.has_rounds = job.rounds > 1;
    }
    if (choices_.rounds) plan_.limit_seconds = std::numeric_limits<double>::infinity();
    plan_.has_spare_time = !quick_ && !choices_.rounds && !choices_.seconds;
  }

  void add_roofs() {
    for (const BenchJob& job : plan_.jobs) {
      const Measurement& row = job.request.row;
      const auto is_its_roof = [&](const BenchRequest& roof) {
        return roof.row.device_index == row.device_index;
      };
      if (!row.reason.empty() || (quick_ && row.device == Device::cpu) ||
          std::ranges::any_of(plan_.roofs, is_its_roof)) {
        continue;
      }
      BenchRequest& roof = plan_.roofs.emplace_back(job.request);
      roof.tasks.clear();
      roof.seconds = std::min(roof_seconds, job.request.seconds);
      // In `check`, the frameworks have just used the GPU, and would pass for another program.
      if (quick_) roof.nvml.clear();
    }
  }

  const BenchChoices& choices_;
  const Machine& machine_;
  const BenchLibraries& libraries_;
  bool quick_;
  double timeout_seconds_;
  BenchPlan plan_;
};

}  // namespace

Measurement row_on(Device device, const Gpu* gpu, const Machine& machine) {
  if (device == Device::cpu) return {.device = device, .device_name = machine.cpu.name};
  if (gpu == nullptr) return {.device = device};
  return {.device = device,
          .device_name = gpu->name,
          .device_index = gpu->index,
          .simulated = machine.driver.cuda.answer.simulated};
}

std::vector<Task> tasks_for(const BenchChoices& choices, const Suite& suite, const Backend& backend,
                            const Gpu* gpu) {
  SuiteRequest wanted{backend, choices.breadth, choices.dtypes, choices.threads};
  for (const Gpu& other : choices.gpus) {
    if (gpu != nullptr && other.index != gpu->index) wanted.other_gpus.push_back(other.index);
  }
  std::vector<Task> tasks = suite.tasks(wanted);
  if (suite.workload == Workload::gemm && choices.shape) {
    for (Task& task : tasks) task = gemm_task(*choices.shape, task.dtype);
  }
  return tasks;
}

BenchPlan plan_benchmark(const BenchChoices& choices, const Machine& machine,
                         const BenchLibraries& libraries, BenchLength length,
                         std::optional<double> timeout_seconds) {
  return Planner(choices, machine, libraries, length,
                 timeout_seconds.value_or(default_timeout_seconds))
      .plan();
}

}  // namespace gpuvet

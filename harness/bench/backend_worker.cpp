#include "harness/bench/backend_worker.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "harness/bench/measurement_rows.h"
#include "harness/bench/timing/cpu_control.h"
#include "harness/bench/timing/measure.h"
#include "harness/bench/timing/sensor_log.h"
#include "harness/workers/worker.h"
#include "kernels/common/roof.h"
#include "kernels/suite.h"
#include "platform/host.h"
#include "platform/shared_library.h"
#include "platform/vendor/nvml_activity.h"

namespace gpuvet {
namespace {

using Seconds = std::chrono::duration<double>;

// The line to the parent. It sends heartbeats only while the current step is within the time
// allowed for it, so a long operation survives the timeout and a hung one does not.
class Reporter {
 public:
  explicit Reporter(double timeout_seconds)
      : interval_(timeout_seconds / 4), thread_([this] { beat(); }) {}
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  ~Reporter() {
    {
      const std::scoped_lock lock(mutex_);
      ended_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

  void send(const BenchReport& report) {
    const std::scoped_lock lock(mutex_);
    send_message(json::encode(report));
  }

  void allow(double seconds) {
    const std::scoped_lock lock(mutex_);
    allowed_until_ = now() + Seconds(seconds) + interval_;
  }

 private:
  static Seconds now() { return std::chrono::steady_clock::now().time_since_epoch(); }

  void beat() {
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, interval_, [this] { return ended_; })) {
      if (now() < allowed_until_) send_message(heartbeat_message);
    }
  }

  Seconds interval_;
  Seconds allowed_until_{};
  bool ended_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::thread thread_;
};

// Some wheels' libraries have no search path, and rely on the module that loads them to have one.
// So a dependency that the loader names as missing is loaded from the same folder first.
Status load_with_neighbours(const std::string& file, text::Strings& tried) {
  for (;;) {
    const auto library = SharedLibrary::open(file);
    if (library) return Done{};
    const std::string missing = text::split(library.error().message, ":").front();
    if (missing != path::filename(missing) || has(tried, missing)) return library.error();
    tried.push_back(missing);
    const std::string neighbour = path::join(path::parent(file), missing);
    if (!real_host().is_file(neighbour)) return library.error();
    if (Status status = load_with_neighbours(neighbour, tried); !status) return status;
  }
}

class WorkerObserver final : public MeasureObserver {
 public:
  WorkerObserver(Reporter& reporter, const BenchRequest& request, int threads)
      : reporter_(reporter) {
    if (request.row.device == Device::cpu) {
      control_.emplace(threads, OpenMpTeam::of_library(request.backend.library));
      contention_.emplace(threads);
    }
    if (request.nvml.empty()) return;
    if (const auto sensors = nvml::Sensors::open(request.nvml, request.pci_address))
      log_.emplace(*sensors);
  }

  void update(const Measurement& row, const Task& task) override {
    reporter_.send({BenchStage::measuring, index, task, row});
  }
  void allow(double seconds) override { reporter_.allow(seconds); }
  Round time_controls(bool for_large_row) override {
    return control_ ? control_->time(for_large_row) : Round{};
  }
  std::optional<Conditions> take_conditions() override {
    if (contention_) return contention_->take();
    return log_ ? std::optional(log_->take()) : std::nullopt;
  }

  int index = 0;

 private:
  Reporter& reporter_;
  std::optional<CpuControl> control_;
  std::optional<Contention> contention_;
  std::optional<SensorLog> log_;
};

void load_and_measure(const Backend& backend, const BenchRequest& request) {
  Reporter reporter(request.timeout_seconds);
  const Task& first = request.tasks.at(0);
  const Measurement row = row_for(request.row, first);
  if (!request.backend.library.empty()) {
    text::Strings tried;
    if (const Status loaded = load_with_neighbours(request.backend.library, tried); !loaded) {
      return reporter.send({BenchStage::loading, 0, first, failed(row, loaded.error())});
    }
  }
  reporter.send({BenchStage::starting, 0, first, row});
  if (request.row.device == Device::gpu)
    reporter.allow(start_up_timeouts * request.timeout_seconds);
  const Result<Engine> engine = backend.open(request.backend);
  if (!engine) return reporter.send({BenchStage::starting, 0, first, failed(row, engine.error())});
  WorkerObserver observer(reporter, request, engine->description.threads);
  for (const Task& task : request.tasks) {
    measure_task(*engine, task, request, observer);
    ++observer.index;
  }
}

}  // namespace

Status backend_worker(std::string_view request) {
  const auto decoded = json::decode<BenchRequest>(request);
  if (!decoded) return decoded.error();
  for (const Backend& backend : suite_of(decoded->row.workload).backends) {
    if (backend.name == decoded->row.backend && backend.device == decoded->row.device) {
      load_and_measure(backend, *decoded);
      return Done{};
    }
  }
  return Error{"no backend is named " + decoded->row.backend};
}

Status roof_worker(std::string_view request) {
  const auto decoded = json::decode<BenchRequest>(request);
  if (!decoded) return decoded.error();
  RoofReport report;
  if (!decoded->nvml.empty()) {
    report.others_busy =
        nvml::others_busy_share(decoded->nvml, decoded->pci_address, decoded->hides_processes);
  }
  const auto roof = measure_roof(decoded->row.device, decoded->backend, decoded->seconds);
  report.roof = roof.value_or({});
  if (!roof) report.error = roof.error().message;
  report.fault = roof.fault;
  send_message(json::encode(report));
  return Done{};
}

}  // namespace gpuvet

#include "harness/watch/gpu_feed.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

#include "core/base/json.h"
#include "core/base/path.h"
#include "harness/workers/worker.h"
#include "platform/host.h"
#include "platform/vendor/nvml_activity.h"

namespace gpuvet {
namespace {

using Clock = std::chrono::steady_clock;

// An older reading says nothing about now.
constexpr std::chrono::seconds shelf_life{3};

struct NvmlMessage {
  bool simulated = false;
  std::vector<GpuActivity> gpus;
  GPUVET_FIELDS(simulated, gpus)
};

template <class Action>
[[noreturn]] void at_each_sample(Action action) {
  for (double elapsed = 0;; elapsed += sample_interval(elapsed)) {
    action();
    std::this_thread::sleep_for(std::chrono::duration<double>(sample_interval(elapsed)));
  }
}

std::string why_it_ended(const WorkerRun& run) {
  const std::string_view last = last_words(run);
  return fmt::format("the process that asks NVML {}{}{}", run.ending, last.empty() ? "" : ": ",
                     last);
}

// On an ordinary Windows both lie in System32.
std::string pdh_beside(const std::string& nvml) {
  const std::string file = path::join(path::parent(nvml), "pdh.dll");
  return real_host().is_file(file) ? file : "pdh.dll";
}

}  // namespace

double sample_interval(double elapsed_seconds) {
  return std::clamp(elapsed_seconds / 16, 0.25, 1.0);
}

struct GpuFeed::Shared {
  std::mutex mutex;
  State state;
  Clock::time_point gpus_heard = Clock::now();
  Clock::time_point counters_heard;

  void hear_nvml(std::string_view json) {
    auto message = json::decode<NvmlMessage>(json);
    if (!message) return;
    const std::scoped_lock lock(mutex);
    state.simulated = message->simulated;
    state.gpus.clear();
    for (const GpuActivity& activity : message->gpus) state.gpus.push_back(activity.gpu);
    state.reading.gpus = std::move(message->gpus);
    gpus_heard = Clock::now();
  }

  void hear_counters(std::string_view json) {
    auto counters = json::decode<std::vector<GpuCounter>>(json);
    if (!counters) return;
    const std::scoped_lock lock(mutex);
    state.reading.counters = std::move(*counters);
    counters_heard = Clock::now();
  }
};

// The threads are never joined, since a worker may be stuck in the driver. It dies with gpuvet.
GpuFeed::GpuFeed(const std::string& nvml, Os os, double timeout_seconds)
    : shared_(std::make_shared<Shared>()) {
  std::thread([shared = shared_, nvml, timeout_seconds] {
    const WorkerRun run = run_worker({.arguments = own_worker("nvml-activity"),
                                      .input = nvml,
                                      .timeout_seconds = timeout_seconds,
                                      .on_message = [&](auto json) { shared->hear_nvml(json); }});
    const std::scoped_lock lock(shared->mutex);
    shared->state.reading.gpus.reset();
    shared->state.trouble = why_it_ended(run);
  }).detach();
  if (os != Os::windows) return;
  std::thread([shared = shared_, pdh = pdh_beside(nvml), timeout_seconds] {
    run_worker({.arguments = own_worker("gpu-counters"),
                .input = pdh,
                .timeout_seconds = timeout_seconds,
                .on_message = [&](auto json) { shared->hear_counters(json); }});
  }).detach();
}

GpuFeed::State GpuFeed::latest() const {
  const std::scoped_lock lock(shared_->mutex);
  State state = shared_->state;
  if (Clock::now() - shared_->counters_heard > shelf_life) state.reading.counters.reset();
  if (Clock::now() - shared_->gpus_heard > shelf_life) {
    state.reading.gpus.reset();
    if (state.trouble.empty()) state.trouble = "NVML gives no answer";
  }
  return state;
}

Status nvml_activity_worker(std::string_view path) {
  auto monitor = nvml::ActivityMonitor::open(std::string(path));
  if (!monitor) return monitor.error();
  at_each_sample(
      [&] { send_message(json::encode(NvmlMessage{monitor->simulated(), monitor->read()})); });
}

Status gpu_counters_worker(std::string_view path) {
  const auto read = open_gpu_counters(std::string(path));
  if (!read) return read.error();
  // A reading can fail while processes come and go.
  at_each_sample([&] {
    if (const auto counters = (*read)()) send_message(json::encode(*counters));
  });
}

}  // namespace gpuvet

#include "harness/watch/recorder.h"

#include <algorithm>

#include "catalog/tables/gpu_runtimes.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/facts/timeline.h"

namespace gpuvet {
namespace {

constexpr std::size_t most_samples = 1200;
// A reading may be a little older than the list of processes.
constexpr double remembered_seconds = 3;

}  // namespace

// Reading a large process's map is the dearest part of a sample, and libraries load early.
void Recorder::look_at_libraries(double at, ProcessId id, Process& process) {
  const auto paths = mapped_libraries(id);
  if (!paths) {
    // One that is just starting or ending cannot be read either.
    if (!process.was_read && ++process.failed_looks > 2) unreadable_ = true;
    return;
  }
  process.was_read = watch_.libraries_read = true;
  process.next_look = at + std::min((at - process.first_seen) / 2, 20.0);
  for (const std::string& file : *paths) {
    const std::string name = path::filename(file);
    if (is_cuda_library(name) || is_other_gpu_runtime(name)) libraries_.insert(file);
    loaded_driver_ = loaded_driver_ || is_cuda_driver(name);
  }
}

void Recorder::follow_processes(double at, const std::set<ProcessId>& running) {
  for (const ProcessId id : running) {
    const auto [entry, is_new] = processes_.try_emplace(id, Process{.first_seen = at});
    if (is_new) ++watch_.processes;
    entry->second.last_seen = at;
    if (at >= entry->second.next_look) look_at_libraries(at, id, entry->second);
  }
  std::erase_if(processes_, [at](const auto& entry) {
    return at - entry.second.last_seen > remembered_seconds;
  });
  if (unreadable_) watch_.libraries_read = false;
}

// A process that has just ended is listed for a moment longer, so it takes several sightings.
void Recorder::look_for_strangers(const GpuReading& reading) {
  std::map<ProcessId, int> unseen;
  for (const GpuActivity& gpu : reading.gpus.value_or(std::vector<GpuActivity>{})) {
    for (const GpuClient& client : gpu.clients.value_or(std::vector<GpuClient>{})) {
      if (!client.computes || processes_.contains(client.pid) || process_exists(client.pid))
        continue;
      unseen[client.pid] = unseen_clients_[client.pid] + 1;
      if (unseen[client.pid] > 2) watch_.strangers = watch_.ids_hidden = true;
    }
  }
  unseen_clients_ = std::move(unseen);
}

void Recorder::add(double at, const JobUsage& usage, const GpuReading& reading) {
  follow_processes(at, usage.processes);
  look_for_strangers(reading);
  // Where ids differ from the driver's, one may match by chance.
  std::set<ProcessId> ids;
  if (!watch_.ids_hidden || loaded_driver_) {
    for (const auto& [id, process] : processes_) ids.insert(id);
  }
  JobShare share = attribute_to_job(reading, ids);
  const double seconds = at - watch_.seconds;
  if (seconds <= 0) return;
  for (const JobGpu& gpu : share.gpus) {
    if (find_by(watch_.gpus, &JobGpu::index, gpu.index) != nullptr) continue;
    watch_.gpus.push_back(gpu);
    for (auto& [id, process] : processes_) process.next_look = at;
  }
  if (!share.source.empty()) add_once(watch_.sources, share.source);
  for (const Throttle cause : share.throttles) watch_.throttled_seconds[name_of(cause)] += seconds;

  share.sample.at = watch_.seconds = at;
  share.sample.cpu_cores = std::max(usage.cpu_seconds - before_.cpu_seconds, 0.0) / seconds;
  share.sample.cpu_wait_cores =
      std::max(usage.cpu_wait_seconds - before_.cpu_wait_seconds, 0.0) / seconds;
  before_ = usage;
  watch_.timeline.push_back(share.sample);
  if (watch_.timeline.size() > most_samples) {
    watch_.timeline = condensed(watch_.timeline, most_samples / 2);
  }
}

}  // namespace gpuvet

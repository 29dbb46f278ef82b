#include "probes/watch/attribution.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "core/base/lists.h"

namespace gpuvet {
namespace {

using Ids = std::set<std::int64_t>;

// Drivers can report no process, or too little, for a GPU that is plainly at work.
bool accounts_for(double all_processes, const std::optional<double>& device_share) {
  constexpr double tolerance = 0.3;
  constexpr double background = 0.05;
  return device_share.value_or(0) <= (all_processes > 0 ? all_processes + tolerance : background);
}

// Processes that take turns on one GPU add up, and so do the GPUs that one process takes in turn.
// One process on each GPU gives the share of the busiest.
class Tally {
 public:
  void add(std::int64_t pid, int gpu, double share) {
    most_ = std::max({most_, by_process_[pid] += share, by_gpu_[gpu] += share});
  }
  double share() const { return std::min(most_, 1.0); }

 private:
  std::map<std::int64_t, double> by_process_;
  std::map<int, double> by_gpu_;
  double most_ = 0;
};

bool is_used(const GpuActivity& gpu, const Ids& job) {
  const auto ours = [&](const auto& process) { return job.contains(process.pid); };
  return (gpu.clients && std::ranges::any_of(*gpu.clients, ours)) ||
         (gpu.shares && std::ranges::any_of(*gpu.shares, ours));
}

std::optional<double> share_by_process(const std::vector<GpuActivity>& used, const Ids& job) {
  Tally tally;
  for (const GpuActivity& gpu : used) {
    // The time of MPS clients goes to their server.
    const bool mps = gpu.clients && find_by(*gpu.clients, &GpuClient::through_mps, true) != nullptr;
    if (!gpu.shares || mps) return std::nullopt;
    double all = 0;
    for (const auto& [pid, share] : *gpu.shares) {
      all += share;
      if (job.contains(pid)) tally.add(pid, gpu.gpu.index, share);
    }
    if (!accounts_for(all, gpu.device_share)) return std::nullopt;
  }
  return tally.share();
}

// The busiest engine, as in Task Manager: CUDA's work shows under several names.
std::optional<double> share_by_counters(const std::vector<GpuCounter>& counters, const Ids& job,
                                        const std::optional<double>& device_share) {
  std::map<std::string, double> engines;
  double all = 0;
  double most = 0;
  for (const GpuCounter& counter : counters) {
    all += counter.share;
    if (job.contains(counter.pid)) most = std::max(most, engines[counter.engine] += counter.share);
  }
  return accounts_for(all, device_share) ? std::optional(std::min(most, 1.0)) : std::nullopt;
}

// A GPU's own figure is the job's if nobody else computes there, or if it is zero.
std::optional<double> share_by_device(const std::vector<GpuActivity>& used, const Ids& job) {
  const auto other = [&](const GpuClient& one) { return one.computes && !job.contains(one.pid); };
  double most = 0;
  for (const GpuActivity& gpu : used) {
    if (!gpu.device_share) return std::nullopt;
    const bool alone = gpu.clients && std::ranges::none_of(*gpu.clients, other);
    if (!alone && *gpu.device_share > 0) return std::nullopt;
    most = std::max(most, *gpu.device_share);
  }
  return most;
}

std::optional<std::uint64_t> memory_of(const GpuReading& reading, const Ids& job) {
  std::optional<std::uint64_t> total;
  for (const GpuActivity& gpu : *reading.gpus) {
    for (const GpuClient& client : gpu.clients.value_or(std::vector<GpuClient>{})) {
      if (job.contains(client.pid) && client.memory_bytes) {
        total = total.value_or(0) + *client.memory_bytes;
      }
    }
  }
  if (total || !reading.counters) return total;
  for (const GpuCounter& counter : *reading.counters) {
    if (job.contains(counter.pid) && counter.memory_bytes > 0) {
      total = total.value_or(0) + counter.memory_bytes;
    }
  }
  return total;
}

}  // namespace

JobShare attribute_to_job(const GpuReading& reading, const Ids& job) {
  JobShare result;
  if (!reading.gpus) return result;
  JobSample& sample = result.sample;
  std::vector<GpuActivity> used;
  std::ranges::copy_if(*reading.gpus, std::back_inserter(used),
                       [&](const GpuActivity& gpu) { return is_used(gpu, job); });
  for (const GpuActivity& gpu : used.empty() ? *reading.gpus : used) {
    sample.device_share = std::max(sample.device_share, gpu.device_share);
  }
  if (used.empty()) {
    const auto lists = [](const GpuActivity& gpu) { return gpu.clients.has_value(); };
    if (std::ranges::all_of(*reading.gpus, lists)) sample.context = false;
    return result;
  }

  sample.context = true;
  sample.gpu_memory_bytes = memory_of(reading, job);
  for (const GpuActivity& gpu : used) {
    result.gpus.push_back(gpu.gpu);
    for (const Throttle throttle : gpu.throttles) add_once(result.throttles, throttle);
  }
  sample.throttled = !result.throttles.empty();
  const auto offer = [&](std::optional<double> share, const char* source) {
    if (!share || sample.gpu_share) return;
    sample.gpu_share = share;
    result.source = source;
  };
  offer(share_by_process(used, job), "NVML");
  if (reading.counters) {
    offer(share_by_counters(*reading.counters, job, sample.device_share), "Windows' GPU counters");
  }
  offer(share_by_device(used, job), "NVML's figure for the whole GPU");
  return result;
}

}  // namespace gpuvet

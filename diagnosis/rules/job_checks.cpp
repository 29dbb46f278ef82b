#include "diagnosis/rules/job_checks.h"

#include <fmt/core.h>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/facts/timeline.h"

namespace gpuvet {
namespace {

Check program_check(const Watch& watch) {
  std::string detail =
      fmt::format("{}, pid {}, watched for {}", watch.program, watch.pid, duration(watch.seconds));
  if (watch.processes > 1) detail += fmt::format(", {} processes", watch.processes);
  if (watch.exit_status) {
    const bool is_code = *watch.exit_status < 0;  // Windows writes these in hexadecimal.
    detail += is_code
                  ? fmt::format(", exit status 0x{:08X}", static_cast<unsigned>(*watch.exit_status))
                  : fmt::format(", exit status {}", *watch.exit_status);
  }
  if (watch.signal) detail += fmt::format(", ended by signal {}", *watch.signal);
  return {"Program", ended_badly(watch) ? Outcome::failed : Outcome::passed, detail};
}

Check context_check(const Watch& watch, const Machine& machine, const JobTotals& totals) {
  Check check{"GPU context", Outcome::skipped, "none"};
  if (!watch.gpus.empty()) {
    text::Strings names;
    for (const JobGpu& gpu : watch.gpus)
      names.push_back(fmt::format("GPU {} ({})", gpu.index, gpu.name));
    check.outcome = Outcome::passed;
    check.detail =
        fmt::format("for {}, on {}", duration(totals.context_seconds), text::join_with_and(names));
  } else if (watch.verdict == JobVerdict::unknown) {
    check.outcome = Outcome::unknown;
    check.detail = "none was seen";
  } else if (!machine.has_nvidia_gpu()) {
    check.detail = "none: there is no NVIDIA GPU";
  }
  return check;
}

std::vector<Check> gpu_checks(const Watch& watch, const JobTotals& totals) {
  Check time{"GPU time", Outcome::unknown, "the driver does not say"};
  Check memory{"GPU memory", Outcome::unknown, time.detail};
  if (const auto share = totals.with_context.gpu_share) {
    time.outcome = Outcome::passed;
    time.detail = fmt::format("{}, by {}", percent(*share), text::join_with_and(watch.sources));
  }
  if (totals.peak_memory_bytes) {
    std::uint64_t capacity = 0;
    for (const JobGpu& gpu : watch.gpus) capacity += gpu.memory_bytes;
    memory.outcome = Outcome::passed;
    memory.detail = text::bytes(*totals.peak_memory_bytes) + " at most";
    if (capacity > 0) memory.detail += ", of " + text::bytes(capacity);
  }
  return {time, memory};
}

}  // namespace

bool ended_badly(const Watch& watch) { return watch.signal || watch.exit_status.value_or(0) != 0; }

std::string percent(double share) {
  return share > 0 && share < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * share);
}

std::string cores(double count) { return fmt::format("{:.2f} cores", count); }

std::string throttle_words(Throttle cause) {
  if (cause == Throttle::power_cap) return "the power limit";
  return cause == Throttle::heat ? "heat" : "the hardware's own brake";
}

std::vector<Check> job_checks(const Watch& watch, const Machine& machine, const JobTotals& totals) {
  std::vector<Check> checks{program_check(watch), context_check(watch, machine, totals)};
  if (!watch.gpus.empty()) append(checks, gpu_checks(watch, totals));
  checks.push_back(
      {"CPU", Outcome::passed,
       fmt::format("{} of {} on average", cores(totals.cpu_cores), machine.cpu.usable_cores)});
  if (!watch.libraries_read && watch.seconds > 1) {
    checks.push_back({"Libraries", Outcome::unknown, "those of some process could not be read"});
  }
  return checks;
}

}  // namespace gpuvet

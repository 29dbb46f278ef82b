#include "diagnosis/checklist/job_lines.h"

#include <cstdint>

#include "core/facts/timeline.h"
#include "core/facts/tried_gpus.h"
#include "diagnosis/rules/watch/watched_job.h"

namespace gpuvet {
namespace {

CheckLine program_line(const WatchedJob& job) {
  const Watch& watch = job.watch;
  Lines parts{
      say("check-job.watched",
          {{"program", watch.program}, {"pid", watch.pid}, {"time", duration(watch.seconds)}})};
  if (watch.processes > 1)
    parts.push_back(say("check-job.processes", {{"count", watch.processes}}));
  parts.push_back(ending_in_words(watch));
  return {say("check-job.program"), job.ended_badly() ? Outcome::failed : Outcome::passed,
          list_of(Joint::comma, parts)};
}

CheckLine context_line(const WatchedJob& job, JobVerdict verdict) {
  const Words name = say("check-job.context");
  text::Strings gpus;
  for (const JobGpu& gpu : job.watch.gpus) gpus.push_back(numbered_gpu(gpu.index, gpu.name));
  if (!gpus.empty())
    return {name, Outcome::passed,
            say("check-job.context-on", {{"time", duration(job.totals.context_seconds)},
                                         {"gpus", list_of(Joint::all, gpus)}})};
  if (verdict == JobVerdict::unknown)
    return {name, Outcome::unknown, say("check-job.context-unseen")};
  return {name, Outcome::skipped,
          job.machine.has_nvidia_gpu() ? say("check-job.no-context") : say("check-job.no-gpu")};
}

Checklist gpu_lines(const WatchedJob& job) {
  CheckLine time{say("check-job.time"), Outcome::unknown, say("check-job.untold")};
  CheckLine memory{say("check-job.memory"), Outcome::unknown, time.detail};
  if (const auto share = job.totals.with_context.gpu_share) {
    time = {time.name, Outcome::passed,
            say("check-job.time-by", {{"share", share_in_words(*share)},
                                      {"sources", list_of(Joint::all, job.watch.sources)}})};
  }
  if (const auto peak = job.totals.peak_memory_bytes) {
    std::uint64_t capacity = 0;
    for (const JobGpu& gpu : job.watch.gpus) capacity += gpu.memory_bytes;
    const std::string most = text::bytes(*peak);
    memory = {memory.name, Outcome::passed,
              capacity > 0
                  ? say("check-job.memory-of", {{"most", most}, {"all", text::bytes(capacity)}})
                  : say("check-job.memory-most", {{"most", most}})};
  }
  return {time, memory};
}

}  // namespace

Checklist job_lines(const Situation& situation, JobVerdict verdict) {
  const WatchedJob job(situation);
  Checklist lines{program_line(job), context_line(job, verdict)};
  if (const std::string error = error_line_of(job.watch.error_output); !error.empty())
    lines.insert(lines.begin() + 1, {say("check-job.error"), Outcome::failed, error});
  if (!job.watch.gpus.empty()) append(lines, gpu_lines(job));
  lines.push_back({"CPU", Outcome::passed,
                   say("check-job.cpu", {{"cores", cores_in_words(job.totals.cpu_cores)},
                                         {"all", job.machine.cpu.usable_cores}})});
  if (!job.watch.libraries_read && job.watch.seconds > 1) {
    lines.push_back(
        {say("check-job.libraries"), Outcome::unknown, say("check-job.libraries-unread")});
  }
  return lines;
}

}  // namespace gpuvet

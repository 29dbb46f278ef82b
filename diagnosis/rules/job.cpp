#include "diagnosis/rules/job.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/gpu_runtimes.h"
#include "core/base/text.h"
#include "core/facts/job_totals.h"
#include "core/facts/timeline.h"
#include "diagnosis/rules/fix.h"
#include "diagnosis/rules/job_checks.h"

namespace gpuvet {
namespace {

// docs/watch.md states these.
constexpr double shortest_seconds = 1.5;
constexpr double busy_share = 0.6;
constexpr double unused_share = 0.005;
constexpr double full_device_share = 0.85;
constexpr double idle_cores = 0.1;
// Above busy_share, since CUDA spins on one core for as long as the GPU works.
constexpr double busy_cores = 0.7;

struct Facts {
  const Watch& watch;
  const Machine& machine;
  JobTotals totals;
  bool gpu_expected;
  const Library* driver;  // As the job loaded it, or null.
  const Library* other_runtime;

  bool may_have_gpu() const {
    const bool answer_pending =
        machine.driver.nvml.path && totals.heard_seconds == 0 && watch.sampler_trouble.empty();
    return machine.has_nvidia_gpu() || driver != nullptr || answer_pending;
  }
  std::string cpu_evidence() const { return "CPU: " + cores(totals.cpu_cores) + " on average"; }
};

struct Judgement {
  JobVerdict verdict = JobVerdict::unknown;
  Finding finding;  // Its summary is the verdict's.
};

Judgement too_short(const Facts& facts) {
  return {JobVerdict::unknown,
          {.id = "job-too-short",
           .severity = Severity::note,
           .summary = fmt::format("{} was not seen for long enough to judge", facts.watch.program),
           .evidence = {"watched: " + duration(facts.watch.seconds),
                        fmt::format("needed: {} in which the driver answers, with a context if "
                                    "the job makes one",
                                    duration(shortest_seconds))},
           .fix = "watch a longer run"}};
}

Judgement idle(const Facts& facts) {
  const auto memory = facts.totals.peak_memory_bytes;
  const bool context = facts.totals.context_seconds > 0;
  Finding finding{
      .id = "job-idle",
      .severity = context ? Severity::warning : Severity::note,
      .summary = fmt::format("{} is idle{}", facts.watch.program,
                             context ? ", though it holds a GPU context" : ""),
      .evidence = {context ? "CPU: " + cores(facts.totals.with_context.cpu_cores) + " meanwhile"
                           : facts.cpu_evidence()},
      .fix =
          "see what it waits for: input, a download, a lock or another rank\n"
          "if a server or a container does the work for it, watch that process with --pid"};
  if (memory) finding.evidence.push_back("held: " + text::bytes(*memory) + " of GPU memory");
  return {JobVerdict::idle, finding};
}

Judgement cpu_only(const Facts& facts, const std::string& gpu_evidence, const std::string& fix) {
  return {JobVerdict::cpu_only,
          {.id = "job-cpu-only",
           .severity = facts.gpu_expected ? Severity::error : Severity::note,
           .summary = fmt::format("{} runs on the CPU only", facts.watch.program),
           .evidence = {"GPU: " + gpu_evidence, facts.cpu_evidence()},
           .fix = facts.gpu_expected ? fix + or_expect_cpu : ""}};
}

Judgement not_measured(const Facts& facts, const std::string& summary, const std::string& why) {
  Finding finding{.id = "job-gpu-not-measured",
                  .severity = Severity::warning,
                  .summary = summary,
                  .evidence = {"why: " + why},
                  .fix =
                      "run 'gpuvet check' to test the driver, or watch the job on a GPU that "
                      "it has to itself"};
  if (const auto share = facts.totals.device_share) {
    finding.evidence.push_back("whole GPU: busy " + percent(*share) + " of the time");
  }
  return {JobVerdict::unknown, finding};
}

Judgement ids_hidden(const Facts& facts) {
  Finding finding{
      .id = "job-ids-hidden",
      .severity = Severity::warning,
      .summary = fmt::format("whether {} uses the GPU cannot be known here: process ids are hidden",
                             facts.watch.program),
      .evidence = {"unknown: the job's context, its share of GPU time and its GPU memory",
                   facts.driver != nullptr ? "known: it loaded the CUDA driver"
                                           : "known: it was not seen to load the CUDA driver"},
      .fix = facts.machine.wsl
                 ? "close other GPU programs, and read the whole GPU's figures as the job's"
                 : "start the container with --pid=host, or run 'gpuvet watch --pid' on the host"};
  if (const auto share = facts.totals.device_share) {
    finding.evidence.push_back("whole GPU: busy " + percent(*share) + " of the time, for anyone");
  }
  return {JobVerdict::unknown, finding};
}

Judgement other_gpu(const Facts& facts) {
  return {JobVerdict::unknown,
          {.id = "job-other-gpu",
           .severity = Severity::note,
           .summary = fmt::format("{} has no context on an NVIDIA GPU, and may use another",
                                  facts.watch.program),
           .evidence = {"loaded: " + facts.other_runtime->path.value_or(""), facts.cpu_evidence()},
           .fix = "use the monitor of that GPU's maker"}};
}

Judgement judge_without_context(const Facts& facts) {
  const Watch& watch = facts.watch;
  const bool ruled_out = watch.libraries_read && facts.driver == nullptr;
  const double heard = facts.totals.heard_seconds;
  const bool asked = watch.sampler_trouble.empty() && heard >= watch.seconds / 2;
  if (facts.may_have_gpu()) {
    if (watch.ids_hidden && (watch.strangers || !ruled_out)) return ids_hidden(facts);
    if (watch.seconds < shortest_seconds) return too_short(facts);
    if (!asked && !ruled_out) {
      return not_measured(facts, fmt::format("whether {} uses the GPU is not known", watch.program),
                          watch.sampler_trouble.empty() ? "the driver did not list its processes"
                                                        : watch.sampler_trouble);
    }
  }
  if (facts.other_runtime != nullptr) return other_gpu(facts);
  // CPU time comes in ticks of about 10 ms.
  if (watch.seconds >= 0.2 && facts.totals.cpu_cores < idle_cores) return idle(facts);
  if (!facts.may_have_gpu()) {
    return cpu_only(facts, "this machine shows no NVIDIA GPU",
                    "run 'gpuvet check --expect gpu' to see why there is none");
  }
  return cpu_only(facts,
                  ruled_out ? "it did not load the CUDA driver" : "it had no context on any GPU",
                  "run 'gpuvet check' in the job's environment; if that passes, the program does "
                  "not ask for the GPU: move the model and its data there, as with .to(\"cuda\")");
}

Judgement starved(const Facts& facts, text::Strings evidence) {
  const JobSample& mean = facts.totals.with_context;
  const Cpu& cpu = facts.machine.cpu;
  std::string fix =
      "prepare data in more processes or ahead of time (PyTorch: DataLoader's num_workers and "
      "pin_memory)\nuse larger batches, and keep .item(), .cpu() and printing out of the loop";
  if (mean.cpu_wait_cores > 0.3 || mean.cpu_cores > 0.85 * cpu.usable_cores) {
    evidence.push_back("cores: it may use " + text::counted(cpu.usable_cores, "core") +
                       ", and they are busy");
    fix =
        "give the job more cores, or stop other programs that use them\n"
        "prepare data ahead of time or on the GPU, and use larger batches";
  }
  return {JobVerdict::starved,
          {.id = "job-starved",
           .severity = Severity::warning,
           .summary = fmt::format("{} is starved by the CPU: the GPU works for it {} of the time",
                                  facts.watch.program, percent(*mean.gpu_share)),
           .evidence = std::move(evidence),
           .fix = fix}};
}

Judgement judge_with_context(const Facts& facts) {
  const std::string& program = facts.watch.program;
  const JobTotals& totals = facts.totals;
  const JobSample& mean = totals.with_context;
  if (totals.measured_seconds < totals.context_seconds / 2) {
    return not_measured(facts, program + " has a GPU context, and its share of time is not known",
                        "the driver gives no figure for this process");
  }
  const double share = mean.gpu_share.value_or(0);
  const bool partly = totals.context_seconds < facts.watch.seconds / 2;
  const std::string works = fmt::format("{} runs on the GPU, {} of the time{}", program,
                                        percent(share), partly ? " in which it has a context" : "");
  const text::Strings evidence{fmt::format("GPU: {} of the {} with a context", percent(share),
                                           duration(totals.context_seconds)),
                               "CPU: " + cores(mean.cpu_cores) + " meanwhile"};
  const bool brief = totals.measured_seconds < shortest_seconds;
  if (share >= busy_share || (brief && share >= unused_share)) {
    return {
        JobVerdict::on_gpu,
        {.id = "job-on-gpu", .severity = Severity::note, .summary = works, .evidence = evidence}};
  }
  if (brief) return too_short(facts);
  if (share < unused_share && mean.cpu_cores < idle_cores) return idle(facts);
  if (share == 0) {
    return cpu_only(facts, "it holds a context, and was seen to do no work there",
                    "move the model and its data to the GPU, as with .to(\"cuda\"); if the job is "
                    "still loading or compiling, watch for longer");
  }
  if (mean.device_share >= full_device_share) {
    return {JobVerdict::on_gpu,
            {.id = "job-gpu-shared",
             .severity = Severity::warning,
             .summary = works + "; other programs take the rest",
             .evidence = {evidence[0], "whole GPU: busy " + percent(*mean.device_share)},
             .fix = "see who they are with nvidia-smi, or choose a GPU with CUDA_VISIBLE_DEVICES"}};
  }
  const double allowed = facts.machine.cpu.quota_cores.value_or(1);
  if (mean.cpu_cores + mean.cpu_wait_cores >= busy_cores * std::min(allowed, 1.0)) {
    return starved(facts, evidence);
  }
  return {
      JobVerdict::on_gpu,
      {.id = "job-gpu-underused",
       .severity = Severity::warning,
       .summary = works + ", and waits for something other than the CPU",
       .evidence = evidence,
       .fix = "look at the disk, the network and other ranks; a server may just lack requests"}};
}

Judgement judge(const Facts& facts) {
  const JobTotals& totals = facts.totals;
  if (totals.context_seconds == 0) return judge_without_context(facts);
  // A program that only asks which GPUs there are holds a context for a moment.
  const bool only_looked = totals.context_seconds < shortest_seconds &&
                           totals.heard_seconds >= 10 * shortest_seconds &&
                           totals.with_context.gpu_share == 0.0;
  if (!only_looked || totals.cpu_cores < idle_cores) return judge_with_context(facts);
  return cpu_only(facts,
                  "it held a context for " + duration(totals.context_seconds) +
                      ", and was seen to do no work there",
                  "move the model and its data to the GPU, as with .to(\"cuda\")");
}

// A launcher may end before its work begins, and a program may fail before it gets to the GPU.
void allow_for_ending(const Facts& facts, const std::set<std::int64_t>& left_running,
                      Judgement& judgement) {
  const Watch& watch = facts.watch;
  const bool only_launched =
      facts.totals.context_seconds == 0 &&
      (judgement.verdict == JobVerdict::idle || watch.seconds < shortest_seconds);
  if (only_launched && !left_running.empty() && facts.may_have_gpu()) {
    judgement = {
        JobVerdict::unknown,
        {.id = "job-left-running",
         .severity = Severity::note,
         .summary = fmt::format("{} ended, and left work running in the background", watch.program),
         .evidence = {"until then: " + judgement.finding.summary},
         .fix = fmt::format("follow it with 'gpuvet watch --pid {}'", *left_running.begin())}};
    return;
  }
  if (ended_badly(watch) && facts.totals.context_seconds == 0 && !judgement.finding.fix.empty()) {
    judgement.finding.fix =
        "it failed or was stopped, perhaps before it got to the GPU: mend that first, and then\n" +
        judgement.finding.fix;
  }
}

void judge_throttling(const Facts& facts, Findings& findings) {
  for (const auto& [name, seconds] : facts.watch.throttled_seconds) {
    const double share = std::min(seconds / facts.totals.context_seconds, 1.0);
    if (share < 0.1) continue;
    const Throttle cause = enum_named<Throttle>(name).value_or(Throttle::hardware);
    // A healthy GPU at full load sits at its power limit.
    const bool power = cause == Throttle::power_cap;
    const bool heat = cause == Throttle::heat;
    findings.push_back(
        {.id = "job-throttled",
         .severity = power ? Severity::note : Severity::warning,
         .summary = fmt::format("{} lowered the GPU's clock for {} of the job's time there",
                                throttle_words(cause), percent(share)),
         .fix = power  ? "nothing, unless 'nvidia-smi -q -d POWER' shows a limit below the default"
                : heat ? "check the fans, the dust filters and the air flow"
                       : "check the power supply, its cables and the cooling"});
  }
}

void judge_sampler(const Facts& facts, Findings& findings) {
  if (facts.watch.sampler_trouble.empty() || findings.front().id == "job-gpu-not-measured") return;
  findings.push_back(
      {.id = "job-sampler-failed",
       .severity = facts.may_have_gpu() ? Severity::warning : Severity::note,
       .summary = "the GPU was not watched for the whole run",
       .evidence = {"why: " + facts.watch.sampler_trouble,
                    fmt::format("watched: {} of {}", duration(facts.totals.heard_seconds),
                                duration(facts.watch.seconds))},
       .fix = "run 'gpuvet check' to test the driver"});
}

// Never `gpu-works`, which vouches for a result: nobody checked the job's.
VerdictStatus status_of(const Judgement& judgement) {
  if (judgement.finding.severity == Severity::error) return VerdictStatus::broken;
  if (judgement.verdict == JobVerdict::cpu_only) return VerdictStatus::cpu_only;
  const bool on_gpu =
      judgement.verdict == JobVerdict::on_gpu || judgement.verdict == JobVerdict::starved;
  return on_gpu ? VerdictStatus::gpu_expected : VerdictStatus::unknown;
}

const Library* first_loaded(const Record& record, bool (*is_wanted)(std::string_view)) {
  const auto found = std::ranges::find_if(record.libraries, is_wanted, &Library::name);
  return found == record.libraries.end() ? nullptr : &*found;
}

}  // namespace

void judge_job(Record& record, std::optional<Device> expected,
               const std::set<std::int64_t>& left_running) {
  const Machine& machine = *record.machine;
  const Facts facts{.watch = *record.watch,
                    .machine = machine,
                    .totals = totals_of(*record.watch),
                    .gpu_expected = expected ? expected == Device::gpu : machine.has_nvidia_gpu(),
                    .driver = first_loaded(record, is_cuda_driver),
                    .other_runtime = first_loaded(record, is_other_gpu_runtime)};
  Judgement judgement = judge(facts);
  allow_for_ending(facts, left_running, judgement);
  record.watch->verdict = judgement.verdict;
  record.verdict = {status_of(judgement), judgement.finding.summary + "."};
  record.findings = {judgement.finding};
  judge_sampler(facts, record.findings);
  judge_throttling(facts, record.findings);
  std::ranges::stable_sort(record.findings, {}, &Finding::severity);
  record.checks = job_checks(*record.watch, machine, facts.totals);
}

}  // namespace gpuvet

// The cases of `watch` that tests/e2e/test_watch.py cannot stage, or only slowly.

#include <gmock/gmock.h>

#include "core/facts/timeline.h"
#include "probes/watch/attribution.h"
#include "tests/support/diagnosed.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Record watched(JobSample each_second, int seconds = 10) {
  Record record =
      record_of({.machine = Machine{.cpu = {.usable_cores = 8}, .adapters = {{Adapter::nvidia}}},
                 .watch = Watch{.program = "python", .libraries_read = true}});
  for (int second = 1; second <= seconds; ++second) {
    record.watch->seconds = each_second.at = second;
    record.watch->timeline.push_back(each_second);
  }
  if (each_second.context == true) record.libraries = {{.name = "libcuda.so.580.95.05"}};
  return record;
}

void judge_job(Record& record, std::optional<Device> expected,
               std::vector<std::int64_t> left_running = {}) {
  record.question = {Inquiry::watch, expected};
  record.watch->left_running = std::move(left_running);
  write_up(record);
}

std::vector<std::string> ids(Record& record, std::optional<Device> expected = {}) {
  judge_job(record, expected);
  return ids_of(record.findings);
}

std::string id_for(const JobSample& each_second, int seconds = 10) {
  Record record = watched(each_second, seconds);
  return ids(record).at(0);
}

TEST(JobRules, ALowShareIsBlamedOnTheCpuOnlyWhereTheCpuIsTheCause) {
  EXPECT_EQ(id_for({.cpu_cores = 1, .context = true, .gpu_share = 0.3}), "job-starved");
  EXPECT_EQ(id_for({.cpu_cores = 0.4, .cpu_wait_cores = 0.6, .context = true, .gpu_share = 0.3}),
            "job-starved");
  // CUDA spins while it waits for the GPU.
  EXPECT_EQ(id_for({.cpu_cores = 0.5, .context = true, .gpu_share = 0.5}), "job-gpu-underused");
  EXPECT_EQ(id_for({.cpu_cores = 1, .context = true, .gpu_share = 0.3, .device_share = 1}),
            "job-gpu-shared");
  EXPECT_EQ(id_for({.cpu_cores = 1, .context = true, .gpu_share = 0.9}), "job-on-gpu");
  EXPECT_EQ(id_for({.cpu_cores = 1, .context = true, .gpu_share = 0}), "job-cpu-only");
  EXPECT_EQ(id_for({.cpu_cores = 1, .context = true, .gpu_share = 0.001}), "job-starved");
}

TEST(JobRules, ImportsBeforeTheContextDoNotCount) {
  Record record = watched({.cpu_cores = 1, .context = true, .gpu_share = 0.9});
  for (int second = 0; second < 7; ++second) {
    record.watch->timeline[second] = {.at = second + 1.0, .cpu_cores = 1, .context = false};
  }
  EXPECT_THAT(ids(record), ElementsAre("job-on-gpu"));
  EXPECT_THAT(record.verdict.summary, HasSubstr("90%"));
}

TEST(JobRules, AMomentWithAnUnusedContextDoesNotHideALongCpuJob) {
  for (const int seconds : {3, 60}) {
    Record record = watched({.cpu_cores = 1, .context = false}, seconds);
    record.watch->timeline[0] = {.at = 1, .cpu_cores = 1, .context = true, .gpu_share = 0};
    EXPECT_THAT(ids(record), ElementsAre(seconds == 3 ? "job-too-short" : "job-cpu-only"));
  }
}

TEST(JobRules, AJobThatFailedOrWasStoppedMayNotHaveGotToTheGpu) {
  for (const int status : {0, 1, 130}) {
    Record record = watched({.cpu_cores = 1, .context = false});
    record.watch->exit_status = status;
    EXPECT_THAT(ids(record), ElementsAre(status == 1 ? "job-failed" : "job-cpu-only"));
    EXPECT_EQ(record.findings[0].fix.starts_with("it was stopped"), status == 130);
  }
}

TEST(JobRules, WhatOutlivesAJobThatWorkedDoesNotChangeItsVerdict) {
  Record record = watched({.cpu_cores = 1, .context = true, .gpu_share = 0.9});
  judge_job(record, {}, {77});
  EXPECT_EQ(record.findings.at(0).id, "job-on-gpu");
  record = watched({.cpu_cores = 1, .context = false});
  judge_job(record, {}, {77});
  EXPECT_EQ(record.findings.at(0).id, "job-cpu-only");
}

TEST(JobRules, WhatWasNotSeenIsUnknown) {
  EXPECT_EQ(id_for({.cpu_cores = 1, .context = false}, 1), "job-too-short");
  EXPECT_EQ(id_for({.cpu_cores = 1, .context = true}), "job-gpu-not-measured");
  Record unheard = watched({.cpu_cores = 1});
  unheard.libraries = {{.name = "nvcuda.dll"}};
  EXPECT_THAT(ids(unheard), ElementsAre("job-gpu-not-measured"));
  Record rocm = watched({.cpu_cores = 1, .context = false});
  rocm.libraries = {{.name = "libamdhip64.so.6"}};
  EXPECT_THAT(ids(rocm), ElementsAre("job-other-gpu"));
  EXPECT_EQ(rocm.verdict.status, VerdictStatus::unknown);
}

TEST(JobRules, InAContainerOnlyAnUnloadedDriverOnAnEmptyGpuMeansCpuOnly) {
  Record record = watched({.cpu_cores = 1, .context = false});
  record.watch->ids_hidden = true;
  EXPECT_THAT(ids(record), ElementsAre("job-cpu-only"));
  record.watch->strangers = true;
  EXPECT_THAT(ids(record), ElementsAre("job-ids-hidden"));
  record.watch->strangers = false;
  record.libraries = {{.name = "libcuda.so.1"}};
  EXPECT_THAT(ids(record), ElementsAre("job-ids-hidden"));
}

TEST(JobRules, TheCpuIsAnErrorOnlyWhereAGpuIsExpected) {
  Record record = watched({.cpu_cores = 1, .context = false});
  judge_job(record, {});
  EXPECT_EQ(record.verdict.status, VerdictStatus::broken);
  judge_job(record, Device::cpu);
  EXPECT_EQ(record.verdict.status, VerdictStatus::cpu_only);
  record.machine->adapters.clear();
  judge_job(record, {});
  EXPECT_EQ(record.verdict.status, VerdictStatus::cpu_only);
}

TEST(JobRules, ThePowerLimitIsANoteAndAMomentOfHeatIsNothing) {
  Record record = watched({.context = true, .gpu_share = 1});
  record.watch->throttled_seconds = {{"power-cap", 9}, {"heat", 0.5}};
  ASSERT_THAT(ids(record), ElementsAre("job-on-gpu", "job-throttled"));
  EXPECT_EQ(record.findings[1].severity, Severity::note);
}

GpuActivity gpu(int index, std::vector<GpuClient> clients, std::vector<GpuShare> shares,
                double all) {
  return {.gpu = {index},
          .clients = std::move(clients),
          .shares = std::move(shares),
          .device_share = all};
}

std::optional<double> share_of(std::vector<GpuActivity> gpus) {
  return attribute_to_job({.gpus = std::move(gpus)}, {1, 2}).sample.gpu_share;
}

TEST(JobAttribution, SharesAddUpOnlyWhereWorkTakesTurns) {
  EXPECT_EQ(share_of({gpu(0, {{1}, {2}, {9}}, {{1, 0.25}, {2, 0.25}, {9, 0.5}}, 1)}), 0.5);
  EXPECT_EQ(share_of({gpu(0, {{1}}, {{1, 0.25}}, 0.25), gpu(1, {{1}}, {{1, 0.5}}, 0.5)}), 0.75);
  EXPECT_EQ(share_of({gpu(0, {{1}}, {{1, 0.25}}, 0.25), gpu(1, {{2}}, {{2, 0.5}}, 0.5)}), 0.5);
}

TEST(JobAttribution, ABusyGpuWithoutFiguresForProcessesIsNotAnIdleJob) {
  EXPECT_EQ(share_of({gpu(0, {{1}}, {}, 0.75)}), 0.75);
  EXPECT_EQ(share_of({gpu(0, {{1}, {9}}, {}, 0.75)}), std::nullopt);
  EXPECT_EQ(share_of({gpu(0, {{.pid = 1, .through_mps = true}, {9}}, {{9, 1}}, 1)}), std::nullopt);
  EXPECT_EQ(share_of({gpu(0, {{1}, {9}}, {}, 0)}), 0.0);
}

TEST(Timeline, CondensingKeepsTheMeansAndTheEnd) {
  std::vector<JobSample> timeline;
  for (int second = 1; second <= 100'000; ++second) {
    timeline.push_back({.at = 1.0 * second, .cpu_cores = second <= 25'000 ? 4.0 : 0.0});
    if (timeline.size() > 100) timeline = condensed(timeline, 50);
  }
  EXPECT_EQ(timeline.back().at, 100'000);
  EXPECT_NEAR(merged(timeline, 0).cpu_cores, 1, 1e-9);
  EXPECT_EQ(timeline.front().cpu_cores, 4);
  EXPECT_LE(condensed(timeline, 7).size(), 7U);
}

}  // namespace
}  // namespace gpuvet

#include <gmock/gmock.h>

#include "core/facts/memory_figures.h"
#include "tests/support/diagnosed.h"

namespace gpuvet {
namespace {

namespace figure = memory_figure;
using testing::HasSubstr;
using testing::Not;

Findings judge_figures(std::vector<Figure> figures, Os os = Os::windows,
                       Device device = Device::gpu) {
  const Measurement row{.workload = Workload::alloc,
                        .device = device,
                        .device_index = 1,
                        .figures = std::move(figures)};
  return diagnosed({.question = {Inquiry::bench, Device::gpu},
                    .machine = Machine{.os = os},
                    .measurements = {row}},
                   "speed/")
      .findings;
}

Finding only_finding_of(std::vector<Figure> figures, Os os = Os::windows) {
  const Findings findings = judge_figures(std::move(figures), os);
  EXPECT_EQ(findings.size(), 1U);
  return findings.at(0);
}

// The first figure of a name counts.
std::vector<Figure> healthy_but(std::vector<Figure> figures) {
  figures.insert(figures.end(), {{figure::largest_block, 4000},
                                 {figure::largest_tried, 4000},
                                 {figure::filled, 4096},
                                 {figure::untried, 4096},
                                 {figure::fastest_read, 450},
                                 {figure::slowest_read, 440}});
  return figures;
}

TEST(MemoryRules, AHealthyGpuAndARowWithoutFiguresRaiseNothing) {
  EXPECT_TRUE(judge_figures(healthy_but({})).empty());
  EXPECT_TRUE(judge_figures({}).empty());
  EXPECT_TRUE(judge_figures({{figure::works_with, 4096}, {figure::untried, 4096}}).empty());
}

TEST(MemoryRules, BlocksAtBusSpeedSeemToSpill) {
  const auto figures = healthy_but({{figure::slow, 512}, {figure::slowest_read, 12}});
  const Finding finding = only_finding_of(figures);
  EXPECT_EQ(finding.id, "video-memory-spilled");
  EXPECT_EQ(finding.summary, "GPU 1's memory seems to spill into system memory");
  EXPECT_THAT(finding.evidence.at(0), HasSubstr("512 MiB of the 4"));
  EXPECT_THAT(finding.fix, HasSubstr("Prefer No Sysmem Fallback"));
  EXPECT_THAT(only_finding_of(figures, Os::linux_gnu).fix, Not(HasSubstr("Control Panel")));
}

TEST(MemoryRules, MoreThanTheCardHasIsProofOfSpilling) {
  const Finding finding = only_finding_of(healthy_but({{figure::beyond_card, 256}}));
  EXPECT_EQ(finding.summary, "GPU 1's memory spills into system memory");
  EXPECT_THAT(finding.evidence.at(0), HasSubstr("256 MiB more than the card has"));
}

TEST(MemoryRules, ABlockThatReadsBackWrongIsAnError) {
  const Finding finding = only_finding_of(healthy_but({{figure::wrong_blocks, 1}}));
  EXPECT_EQ(finding.id, "gpu-memory-faulty");
  EXPECT_EQ(finding.severity, Severity::error);
}

TEST(MemoryRules, ASmallLargestBlockIsFragmentationOnlyIfSmallerOnesFillMore) {
  const auto figures = healthy_but({{figure::largest_block, 1999}});
  EXPECT_EQ(only_finding_of(figures).id, "gpu-memory-fragmented");
  EXPECT_TRUE(judge_figures(figures, Os::windows, Device::cpu).empty());
  EXPECT_TRUE(judge_figures(healthy_but({{figure::largest_block, 2000}})).empty());
  EXPECT_TRUE(
      judge_figures(healthy_but({{figure::largest_block, 900}, {figure::filled, 768}})).empty());
}

TEST(MemoryRules, CublasFailingIsANoteOnAFullGpuAndOtherwiseAWarning) {
  const auto failing = [](double free, double untried) {
    return only_finding_of({{figure::fails_with, free},
                            {figure::failure_status, 3, "CUBLAS_STATUS_ALLOC_FAILED"},
                            {figure::works_with, free + 4},
                            {figure::untried, untried}});
  };
  EXPECT_EQ(failing(4, 0).id, "cublas-short-of-memory");
  EXPECT_THAT(failing(4, 0).summary, HasSubstr("CUBLAS_STATUS_ALLOC_FAILED when GPU 1 has 4"));
  EXPECT_EQ(failing(4, 0).severity, Severity::note);
  EXPECT_EQ(failing(4, 4).severity, Severity::warning);
  EXPECT_EQ(failing(2000, 0).severity, Severity::warning);
}

}  // namespace
}  // namespace gpuvet

#include <gmock/gmock.h>

#include "tests/support/diagnosed.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Measurement row(const char* backend, Device device, Outcome outcome,
                std::optional<MeasurementFault> fault = {}) {
  return {.backend = backend,
          .verified = outcome == Outcome::passed,
          .outcome = outcome,
          .fault = fault,
          .reason = "why",
          .device = device};
}

Measurement wrong(const char* backend, Device device) {
  return row(backend, device, Outcome::failed, MeasurementFault::wrong_value);
}

Findings judge_measurements(const std::vector<Measurement>& rows) {
  return diagnosed({.question = {Inquiry::bench, Device::gpu}, .measurements = rows}, "speed/")
      .findings;
}

TEST(MeasurementRules, PassedSkippedAndUnknownRowsRaiseNothing) {
  EXPECT_TRUE(judge_measurements({row("builtin", Device::cpu, Outcome::passed),
                                  row("onednn", Device::cpu, Outcome::skipped),
                                  row("cublas", Device::gpu, Outcome::unknown)})
                  .empty());
}

TEST(MeasurementRules, EachFaultHasItsOwnError) {
  using enum MeasurementFault;
  for (const auto& [id, faulty] : std::vector<std::pair<std::string, Measurement>>{
           {"wrong-result", wrong("cublas", Device::gpu)},
           {"nan-result", row("cublas", Device::gpu, Outcome::failed, not_finite)},
           {"benchmark-hang", row("cublas", Device::gpu, Outcome::timed_out)},
           {"benchmark-crash", row("cublas", Device::gpu, Outcome::crashed)},
           {"gpu-backend-error", row("cublas", Device::gpu, Outcome::failed, vendor_error)}}) {
    const Findings findings = judge_measurements({faulty});
    ASSERT_EQ(findings.size(), 1U) << id;
    EXPECT_EQ(findings[0].id, id);
    EXPECT_EQ(findings[0].severity, Severity::error);
    EXPECT_THAT(findings[0].evidence, ElementsAre("cublas: why"));
  }
}

TEST(MeasurementRules, AnErrorFromACpuLibraryIsAWarning) {
  const Findings findings = judge_measurements(
      {row("onednn", Device::cpu, Outcome::failed, MeasurementFault::vendor_error)});
  EXPECT_EQ(findings.at(0).id, "cpu-backend-error");
  EXPECT_EQ(findings.at(0).severity, Severity::warning);
}

TEST(MeasurementRules, OneFaultOnBothGpuBackendsIsOneFindingAboutTheCard) {
  const Findings findings =
      judge_measurements({row("builtin", Device::cpu, Outcome::passed),
                          wrong("builtin", Device::gpu), wrong("cublas", Device::gpu)});
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].evidence, ElementsAre("builtin: why", "cublas: why"));
  EXPECT_THAT(findings[0].fix, HasSubstr("suspect the card"));
}

TEST(MeasurementRules, TheLibraryIsBlamedWhereTheBuiltinKernelIsRight) {
  Measurement faulty = wrong("openblas", Device::cpu);
  faulty.library = "/opt/libopenblas.so";
  const Findings findings =
      judge_measurements({row("builtin", Device::cpu, Outcome::passed), faulty});
  EXPECT_THAT(findings.at(0).evidence, ElementsAre("openblas from /opt/libopenblas.so: why"));
  EXPECT_THAT(findings.at(0).fix, HasSubstr("reinstall the library"));
}

}  // namespace
}  // namespace gpuvet

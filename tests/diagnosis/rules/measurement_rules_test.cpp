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

TEST(MeasurementRules, OnlyAVariableThatForcesKernelsIsBlamedAndOnlyForAnIllegalInstruction) {
  const auto fix_for = [](const char* backend, const char* reason) {
    Facts facts{.question = {Inquiry::bench, Device::cpu},
                .machine = Machine{.variables = {{"OPENBLAS_CORETYPE", "Bulldozer"},
                                                 {"ONEDNN_MAX_CPU_ISA", "AVX2"}}}};
    facts.measurements.emplace_back(row(backend, Device::cpu, Outcome::crashed)).reason = reason;
    return diagnosed(facts, "speed/").findings.at(0).fix;
  };
  using testing::StartsWith;
  EXPECT_THAT(fix_for("openblas", "killed by SIGILL"), StartsWith("unset OPENBLAS_CORETYPE,"));
  EXPECT_THAT(fix_for("openblas", "an illegal instruction"), StartsWith("unset"));
  EXPECT_THAT(fix_for("openblas", "killed by SIGABRT"), StartsWith("run gpuvet bench"));
  EXPECT_THAT(fix_for("onednn", "killed by SIGILL"), StartsWith("run gpuvet bench"));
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

TEST(MeasurementRules, TheBuiltinKernelDoesNotClearTheTensorCores) {
  const Measurement control = row("builtin", Device::gpu, Outcome::passed);
  const Measurement in_f32 = wrong("cublas", Device::gpu);
  Measurement by_default = wrong("torch", Device::gpu);
  by_default.variant = "forward NCHW, defaults";
  std::vector<Measurement> beyond{by_default};
  for (const char* dtype : {"tf32", "f16", "bf16", "f64"})
    beyond.emplace_back(in_f32).dtype = dtype;
  for (const Measurement& faulty : beyond) {
    EXPECT_EQ(judge_measurements({control, faulty}).at(0).layer, Layer::none);
    EXPECT_THAT(judge_measurements({control, faulty}).at(0).fix,
                HasSubstr("the card or the library"));
    EXPECT_THAT(judge_measurements({control, faulty, in_f32}).at(0).fix,
                HasSubstr("reinstall the library"));
  }
}

}  // namespace
}  // namespace gpuvet

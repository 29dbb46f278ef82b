#include "harness/bench/planning/bench_plan.h"

#include <gmock/gmock.h>

#include <limits>

#include "core/base/lists.h"
#include "kernels/workloads/gemm/matrices.h"

namespace gpuvet {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Machine workstation() {
  Machine machine{.cpu = {.instructions = {"avx2", "fma"}, .usable_cores = 6},
                  .memory = {.total_bytes = 16ULL << 30, .available_bytes = 8ULL << 30}};
  machine.driver.cuda = {.path = "/lib/libcuda.so.1",
                         .answer = {.status = 0, .gpus = {{.name = "RTX 3060"}}}};
  return machine;
}

BenchPlan plan(const BenchOptions& options, const Machine& machine = workstation()) {
  return plan_benchmark(*read_bench_choices(options, machine), machine,
                        {{"dnnl", {"/a", "/b"}}, {"cublas", {"/c"}}}, BenchLength::full, {});
}

std::string refusal(const BenchOptions& options) {
  const auto choices = read_bench_choices(options, workstation());
  return choices ? "" : choices.error().message;
}

std::string first_shape(const BenchOptions& options) {
  return gemm_shape(plan(options).jobs.at(0).request.tasks.at(0)).str();
}

text::Strings workloads_of(const BenchPlan& planned) {
  text::Strings names;
  for (const BenchJob& job : planned.jobs) add_once(names, name_of(job.request.row.workload));
  return names;
}

TEST(BenchPlan, TakesOrdinarySpellings) {
  for (const char* size : {"20x10x5", "20X10X5", "20*10*5",
                           "20\xc3\x97"
                           "10 x 5"}) {
    EXPECT_EQ(first_shape({.size = size}), "20x10x5");
  }
  EXPECT_EQ(first_shape({.size = "64"}), "64x64x64");
  const BenchPlan planned = plan(
      {.workloads = {"GEMM"}, .backends = {"oneDNN", "ONEDNN"}, .dtypes = {"FP32", "float32"}});
  ASSERT_EQ(planned.jobs.size(), 1U);
  EXPECT_THAT(planned.jobs[0].libraries, ElementsAre("/a", "/b"));
  EXPECT_EQ(planned.jobs[0].request.backend.threads, 6);
  EXPECT_EQ(
      refusal({.workloads = {"gemm,Convolution"}, .dtypes = {"half", "BFloat16"}, .memory = "80%"}),
      "");
}

TEST(BenchPlan, RefusesASizeThatIsNone) {
  for (const char* size : {"", "0", "-4", "8x8", "8x8x8x8", "8x0x8", "1.5", "big", "1048577",
                           "99999999999999999999", "4294967296x4294967296x1"}) {
    EXPECT_THAT(refusal({.size = size}), HasSubstr("--size takes N or MxNxK")) << size;
  }
}

TEST(BenchPlan, RefusesASizeThatDoesNotFitInMemory) {
  EXPECT_THAT(refusal({.size = "32768"}), AllOf(HasSubstr("needs 12"), HasSubstr("and 8")));
  EXPECT_EQ(refusal({.size = "20000"}), "");
  EXPECT_THAT(refusal({.dtypes = {"f64"}, .size = "20000"}), HasSubstr("does not fit"));
}

TEST(BenchPlan, NamesEveryWrongOptionAndWhatIsAllowed) {
  EXPECT_THAT(text::split(refusal({.workloads = {"fft"},
                                   .backends = {"blis"},
                                   .dtypes = {"fp8"},
                                   .kernel = "AVX-512",
                                   .memory = "101",
                                   .threads = 0,
                                   .device = 1,
                                   .seconds = std::numeric_limits<double>::quiet_NaN()}),
                          "\n"),
              ElementsAre(HasSubstr("gemm, conv, alloc and bandwidth"),
                          HasSubstr("builtin, onednn"), HasSubstr("f32, tf32, f16, bf16 and f64"),
                          HasSubstr("needs avx512f"), HasSubstr("0 (RTX 3060)"),
                          HasSubstr("--threads"), HasSubstr("--seconds"), HasSubstr("--memory")));
}

TEST(BenchPlan, RefusesWhatTheWorkloadHasNoUseFor) {
  EXPECT_THAT(refusal({.workloads = {"alloc"}, .size = "64"}),
              HasSubstr("set the matrices of gemm"));
  EXPECT_THAT(refusal({.workloads = {"bandwidth"}, .backends = {"onednn"}}),
              HasSubstr("onednn is no backend of bandwidth"));
  EXPECT_THAT(text::split(refusal({.workloads = {"alloc"}, .preset = "torch-guide"}), "\n"),
              ElementsAre(HasSubstr("set the matrices of gemm")));
}

TEST(BenchPlan, SaysInOneRowWhyAJobCannotRun) {
  const auto job = [](const char* backend, std::size_t index, const Machine& machine) {
    return plan({.workloads = {"gemm"}, .backends = {backend}}, machine).jobs.at(index).request;
  };
  EXPECT_EQ(job("openblas", 0, workstation()).row.reason, "OpenBLAS was not found");
  EXPECT_EQ(job("builtin", 1, workstation()).row.reason, "");
  EXPECT_EQ(job("builtin", 1, {}).row.reason, "no CUDA GPU is usable");
  EXPECT_EQ(job("builtin", 1, {}).tasks.size(), 1U);
}

TEST(BenchPlan, ASizeOrATimeAloneMeansOneGemmInF32) {
  for (const BenchOptions& options : {BenchOptions{.size = "64"}, BenchOptions{.seconds = 3}}) {
    const BenchPlan planned = plan(options);
    EXPECT_THAT(workloads_of(planned), ElementsAre("gemm"));
    for (const BenchJob& job : planned.jobs) {
      ASSERT_EQ(job.request.tasks.size(), 1U);
      EXPECT_EQ(job.request.tasks[0].dtype, Dtype::f32);
      EXPECT_EQ(job.request.burns, options.seconds.has_value());
      EXPECT_EQ(job.request.row.sustained, job.request.burns);
    }
  }
}

TEST(BenchPlan, TheDefaultHasEveryWorkloadAndLeavesTimeForChecking) {
  const BenchPlan planned = plan({});
  EXPECT_THAT(workloads_of(planned), ElementsAre("gemm", "conv", "alloc", "bandwidth"));
  double seconds = 0;
  for (const BenchJob& job : planned.jobs) {
    if (job.request.row.reason.empty()) {
      seconds += job.rounds * job.request.seconds * static_cast<double>(job.request.tasks.size());
    }
  }
  EXPECT_LT(seconds, 30);
  for (const BenchJob& job : planned.jobs) EXPECT_GE(job.rounds, 5);
}

TEST(BenchPlan, MoreRoundsKeepTheirLengthAndAreNotCutShort) {
  const BenchPlan usual = plan({});
  const BenchPlan longer = plan({.rounds = 44});
  EXPECT_TRUE(plan({}).has_spare_time);
  EXPECT_FALSE(longer.has_spare_time);
  EXPECT_FALSE(plan({.seconds = 0.5}).has_spare_time);
  ASSERT_EQ(longer.jobs.size(), usual.jobs.size());
  for (std::size_t i = 0; i < usual.jobs.size(); ++i) {
    EXPECT_EQ(longer.jobs[i].rounds, 44);
    EXPECT_EQ(longer.jobs[i].request.seconds, usual.jobs[i].request.seconds);
  }
  EXPECT_GT(longer.limit_seconds, 44 * usual.limit_seconds);
}

TEST(BenchPlan, RefusesRoundsThatShowNoNoiseOrBelongToABurn) {
  for (const int rounds : {-1, 2, 201})
    EXPECT_EQ(refusal({.rounds = rounds}), "--rounds must be from 3 to 200");
  EXPECT_THAT(refusal({.seconds = 5, .rounds = 9}), HasSubstr("is a burn"));
  EXPECT_EQ(refusal({.seconds = 0.5, .rounds = 3}), "");
}

TEST(BenchPlan, TheGpuAlsoTakesTheSquareOfTheCpu) {
  const BenchPlan planned = plan({.backends = {"builtin"}, .dtypes = {"f32"}});
  text::Strings on_gpu;
  for (const Task& task : planned.jobs.at(1).request.tasks)
    on_gpu.push_back(gemm_shape(task).str());
  EXPECT_EQ(gemm_shape(planned.jobs.at(0).request.tasks.at(0)).str(), "1024x1024x1024");
  EXPECT_THAT(on_gpu, testing::IsSupersetOf({"4096x4096x4096", "1024x1024x1024"}));
}

TEST(BenchPlan, MeasuresEveryGpuUnlessOneIsNamed) {
  Machine machine = workstation();
  machine.driver.cuda.answer.gpus.push_back({.index = 1, .name = "T4"});
  const auto gpus = [&](std::optional<int> device) {
    const BenchPlan planned =
        plan({.backends = {"cublas"}, .size = "64", .device = device}, machine);
    EXPECT_EQ(planned.roofs.size(), planned.jobs.size());
    std::vector<int> indexes;
    indexes.reserve(planned.jobs.size());
    for (const BenchJob& job : planned.jobs) indexes.push_back(job.request.backend.device);
    return indexes;
  };
  EXPECT_THAT(gpus({}), ElementsAre(0, 1));
  EXPECT_THAT(gpus(1), ElementsAre(1));
}

TEST(BenchPlan, ANamedGpuCopiesToNoOther) {
  Machine machine = workstation();
  machine.driver.cuda.answer.gpus.push_back({.index = 1, .name = "T4"});
  const auto copies = [&](std::optional<int> device) {
    return plan({.workloads = {"bandwidth"}, .device = device}, machine)
        .jobs.back()
        .request.tasks.size();
  };
  EXPECT_EQ(copies({}) - copies(1), 2U);
}

TEST(BenchPlan, ABackendOfConvolutionAloneNeedsNoWorkload) {
  const BenchPlan planned = plan({.backends = {"cudnn"}, .seconds = 1});
  EXPECT_THAT(workloads_of(planned), ElementsAre("conv"));
  EXPECT_THAT(*planned.jobs.at(0).late_folders, ElementsAre("/"));
}

TEST(BenchPlan, AllowsHalfOfTheFreeMemoryUnlessAsked) {
  EXPECT_EQ(plan({}).jobs[0].request.backend.host_bytes, 4ULL << 30);
  EXPECT_EQ(plan({.memory = "25"}).jobs[0].request.backend.host_bytes, 2ULL << 30);
}

TEST(BenchPlan, NvmlIsAskedForFreeMemoryOnlyWhereWindowsManagesIt) {
  Machine machine = workstation();
  machine.driver.nvml = {.path = "nvml", .answer = {.status = 0}};
  machine.driver.nvml.answer.worker.outcome = Outcome::passed;
  const auto on_gpu = [&] { return plan({}, machine).roofs.back().backend.wddm_nvml; };
  machine.os = Os::linux_gnu;
  EXPECT_EQ(on_gpu(), "");
  machine.wsl = true;
  EXPECT_EQ(on_gpu(), "nvml");
  machine.wsl = false;
  machine.os = Os::windows;
  EXPECT_EQ(on_gpu(), "nvml");
}

}  // namespace
}  // namespace gpuvet

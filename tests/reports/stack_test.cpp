#include "reports/views/stack.h"

#include <gmock/gmock.h>

namespace gpuvet::reports {
namespace {

Record healthy_stack() {
  using enum Outcome;
  const Library cublas{.name = "cublas64_12.dll", .path = "C:\\a.dll", .version = Version{12, 4}};
  return {.command = "check",
          .checks = {{"GPU", passed, "RTX 3060"},
                     {"Driver", passed, "551.61"},
                     {"Python", passed, "3.11"},
                     {"PyTorch", passed},
                     {"torchvision", passed}},
          .frameworks = {{.name = "PyTorch", .on_import = {.libraries = {cublas}}},
                         {.name = "torchvision", .needs = {"torch"}}}};
}

Record stack_with_error(const std::string& id, const std::string& summary, text::Strings stops) {
  Record record = healthy_stack();
  for (Check& check : record.checks) {
    if (std::ranges::count(stops, check.name) > 0) check.outcome = Outcome::failed;
  }
  record.findings = {{.id = id, .summary = summary, .stops = std::move(stops)}};
  return record;
}

// "ok - broken x ok", where x is a broken link.
std::string sketch(const Record& record) {
  std::string line;
  for (const StackLayer& layer : stack_of(record).layers) {
    line += (line.empty() ? "" : layer.cut_off ? " x " : " - ") + name_of(layer.state);
  }
  return line;
}

TEST(Stack, AHealthyOneHasNoBrokenLink) {
  EXPECT_EQ(sketch(healthy_stack()), "ok - ok - ok - ok - ok - ok");
  EXPECT_EQ(stack_of(healthy_stack()).layers[2].parts.at(0).note, "12.4");
}

TEST(Stack, AnOldDriverIsTheCauseAndTheFrameworkIsOnlyStopped) {
  EXPECT_EQ(sketch(stack_with_error("driver-too-old", "old", {"PyTorch", "torchvision"})),
            "ok - broken x ok - ok - stopped - stopped");
}

TEST(Stack, AHiddenGpuBreaksTheFirstLink) {
  Record record = stack_with_error("gpu-hidden", "it is hidden", {"PyTorch"});
  record.checks[0] = {"GPU", Outcome::failed, "it is hidden"};
  EXPECT_EQ(sketch(record), "broken x ok - ok - ok - stopped - ok");
}

TEST(Stack, OnlyAMissingLibraryOfNvidiasIsTheCudaLayers) {
  for (const auto& [name, expected] :
       {std::pair{"libcudnn_ops.so.9", "ok - ok - broken x ok - stopped - ok"},
        {"cudart64_12.dll", "ok - ok - broken x ok - stopped - ok"},
        {"libcurl.so.4", "ok - ok - ok - ok x broken - ok"}}) {
    Record record =
        stack_with_error("library-not-found", std::string("needs ") + name, {"PyTorch"});
    record.frameworks[0].on_gpu_use.problems = {{.library = name}};
    EXPECT_EQ(sketch(record), expected);
  }
}

TEST(Stack, AnExtensionBreaksAlone) {
  Record record = stack_with_error("library-not-found", "needs libcudart.so.11", {"torchvision"});
  record.frameworks[1].on_import.problems = {{.library = "libcudart.so.11"}};
  EXPECT_EQ(sketch(record), "ok - ok - ok - ok - ok x broken");
}

TEST(Stack, AWrongResultLiesWhereItWasComputed) {
  Record record = stack_with_error("wrong-result", "wrong", {});
  record.measurements = {{.backend = "cublas", .outcome = Outcome::failed, .device = Device::gpu}};
  EXPECT_EQ(sketch(record), "ok - ok - broken x ok - ok - ok");
  record.measurements[0].backend = "builtin";
  EXPECT_EQ(sketch(record), "broken x ok - ok - ok - ok - ok");
  record.measurements[0].device = Device::cpu;
  EXPECT_EQ(sketch(record), "ok - ok - ok - ok - ok - ok");
  EXPECT_THAT(stack_of(record).elsewhere, testing::ElementsAre("wrong-result"));
}

TEST(Stack, AWarningBreaksNothingAndOtherCommandsHaveNone) {
  Record record = stack_with_error("cudnn-parts-mixed", "mixed", {});
  record.findings[0].severity = Severity::warning;
  EXPECT_EQ(sketch(record), sketch(healthy_stack()));
  record.command = "bench";
  EXPECT_EQ(sketch(record), "");
}

}  // namespace
}  // namespace gpuvet::reports

#include "reports/views/stack.h"

#include <gmock/gmock.h>

#include "tests/support/record_of.h"

namespace gpuvet::reports {
namespace {

Record healthy_stack() {
  using enum Outcome;
  const Library cublas{.name = "cublas64_12.dll", .path = "C:\\a.dll", .version = Version{12, 4}};
  Record record =
      record_of({.frameworks = {{.name = "PyTorch", .on_import = {.libraries = {cublas}}},
                                {.name = "torchvision", .needs = {"torch"}}}},
                "check");
  record.checks = {{"GPU", passed, "RTX 3060", {}, Layer::gpu},
                   {"Driver", passed, "551.61", {}, Layer::driver},
                   {"Python", passed, "3.11", {}, Layer::python},
                   {"PyTorch", passed},
                   {"torchvision", passed}};
  return record;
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
  record.checks[0] = {"GPU", Outcome::failed, "it is hidden", {}, Layer::gpu};
  EXPECT_EQ(sketch(record), "broken x ok - ok - ok - stopped - ok");
}

TEST(Stack, AFindingsOwnLayerComesBeforeThatOfItsCode) {
  Record record = stack_with_error("library-not-found", "it is absent", {"PyTorch"});
  EXPECT_EQ(sketch(record), "ok - ok - ok - ok x broken - ok");
  record.findings[0].layer = Layer::cuda;
  EXPECT_EQ(sketch(record), "ok - ok - broken x ok - stopped - ok");
}

TEST(Stack, AnExtensionBreaksAlone) {
  Record record = stack_with_error("library-not-found", "needs libcudart.so.11", {"torchvision"});
  record.frameworks[1].on_import.problems = {{.library = "libcudart.so.11"}};
  EXPECT_EQ(sketch(record), "ok - ok - ok - ok - ok x broken");
}

TEST(Stack, AnErrorOfNoLayerOrOfALaterGpuvetLiesElsewhere) {
  for (const char* id : {"wrong-result", "not-yet-invented"}) {
    const Record record = stack_with_error(id, "wrong", {});
    EXPECT_EQ(sketch(record), "ok - ok - ok - ok - ok - ok");
    EXPECT_THAT(stack_of(record).elsewhere, testing::ElementsAre(id));
  }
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

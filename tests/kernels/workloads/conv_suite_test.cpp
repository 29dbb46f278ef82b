#include <set>

#include "core/base/lists.h"
#include "kernels/suite.h"
#include "kernels/workloads/conv/conv_backends.h"
#include "tests/kernels/conv_checks.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

std::vector<Task> tasks_of(std::string_view backend, Breadth breadth,
                           std::vector<Dtype> types = {}) {
  const Suite& suite = conv_suite();
  return suite.tasks(
      {*find_by(suite.backends, &Backend::name, backend), breadth, std::move(types)});
}

std::vector<std::string> names_of(const std::vector<Task>& tasks) {
  std::vector<std::string> names;
  names.reserve(tasks.size());
  for (const Task& task : tasks) {
    names.push_back(task.label + ": " + task.variant + " " + name_of(task.dtype));
  }
  return names;
}

TEST(ConvSuite, HasEveryLayerOfResNet50) {
  // Each layer's count in the network. Its convolutions come to 4.087 G multiplications an image.
  const std::vector<int> counts{1, 1, 2, 3, 4, 1, 1, 1, 3, 3, 4, 1,
                                1, 1, 5, 5, 6, 1, 1, 1, 2, 2, 3};
  const std::vector<Task> tasks = tasks_of("builtin", Breadth::full);
  double multiplications = 0;
  for (std::size_t layer = 0; layer < counts.size(); ++layer) {
    multiplications += counts[layer] * conv_suite().work_of(tasks[layer]).flops / 2 / 4;
  }
  EXPECT_EQ(multiplications, 4087136256);
}

TEST(ConvSuite, HasNoRowTwiceAndNotTooMany) {
  for (const Backend& backend : conv_suite().backends) {
    const auto names = names_of(tasks_of(backend.name, Breadth::full));
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
    EXPECT_LE(names.size(), 50U);
    EXPECT_THAT(names, IsSupersetOf(names_of(tasks_of(backend.name, Breadth::overview))));
  }
}

TEST(ConvSuite, TheGpusOverviewHasEachRowOfTheCpus) {
  const auto on_gpu = names_of(tasks_of("cudnn", Breadth::overview));
  EXPECT_THAT(on_gpu, testing::Contains("ResNet-50 conv3 3x3: forward NCHW, searched f32"));
  for (const char* backend : {"builtin", "onednn", "openblas"}) {
    EXPECT_THAT(on_gpu, IsSupersetOf(names_of(tasks_of(backend, Breadth::overview))));
  }
}

TEST(ConvSuite, KeepsToTheTypesThatAreAskedFor) {
  EXPECT_THAT(names_of(tasks_of("cudnn", Breadth::headline, {Dtype::f16, Dtype::tf32})),
              ElementsAre("ResNet-50 conv3 3x3: forward NCHW f16",
                          "ResNet-50 conv3 3x3: forward NCHW tf32"));
  const std::vector<Task> tasks = tasks_of("onednn", Breadth::full, {Dtype::bf16});
  EXPECT_GT(tasks.size(), 30U);
  EXPECT_THAT(tasks, testing::Each(testing::Field(&Task::dtype, Dtype::bf16)));
  EXPECT_EQ(tasks_of("openblas", Breadth::full, {Dtype::bf16}).size(), 1U);
}

TEST(ConvSuite, EachTaskShrinksByStepsToATinyOne) {
  const Suite& suite = conv_suite();
  for (Task task : tasks_of("cudnn", Breadth::full)) {
    while (const auto next = suite.smaller(task)) {
      const double share = suite.work_of(*next).flops / suite.work_of(task).flops;
      ASSERT_TRUE(share >= 0.125 && share <= 0.5) << suite.work_of(task).shape;
      EXPECT_EQ(names_of({*next}), names_of({task}));
      task = *next;
    }
    EXPECT_LT(suite.work_of(task).flops, 2e5);
  }
}

TEST(ConvSuite, CountsOnlyThePixelsThatAStrideReads) {
  const Work work = conv_suite().work_of(conv_task({{2, 3, 8, 5, 1, 2}}, ""));
  EXPECT_EQ(work.shape, "2x3x8x8 to 5, 1x1/2");
  EXPECT_EQ(work.flops, 2 * 2 * 3 * 16 * 5);
  EXPECT_EQ(work.bytes, 4U * (2 * 3 * 64 + 15 + 2 * 5 * 16));
  EXPECT_EQ(work.traffic, 4 * (2 * 3 * 16 + 15 + 2 * 5 * 16));
}

TEST(ConvTask, IsRefusedWithTheCause) {
  const auto error = [](const ConvShape& shape) {
    return conv_of(conv_task({shape}, "")).error().message;
  };
  EXPECT_THAT(error({0}), HasSubstr("each from 1 to 32768"));
  EXPECT_THAT(error({1, 1, std::int64_t{1} << 40}), HasSubstr("each from 1 to 32768"));
  EXPECT_THAT(error({1, 4, 5, 6, 3, 1, 4}), HasSubstr("groups must divide"));
  EXPECT_THAT(error({32768, 32768, 32768}), HasSubstr("at most 2147483647 elements"));
  Task task = conv_task({}, "");
  task.variant = "sideways";
  EXPECT_THAT(conv_of(task).error().message, HasSubstr("no variant \"sideways\""));
}

TEST(BuiltinConv, IsRightAndIsChecked) {
  const Engine engine = *open_builtin_conv({.threads = 2});
  for (const Conv& conv : in_every_pass_and_layout(awkward_conv_shapes, Dtype::f32)) {
    if (conv.shape.groups == 1 || conv.layout == Layout::nchw)
      expect_right_and_checked(engine, conv, 6);
  }
}

TEST(BuiltinConv, SaysWhatItLacks) {
  const Engine engine = *open_builtin_conv({});
  const auto reason = [&](const Conv& conv) {
    return engine.prepare(conv_task(conv, ""))->skip_reason;
  };
  EXPECT_THAT(reason({.dtype = Dtype::f16}), HasSubstr("only in f32"));
  EXPECT_THAT(reason({.dtype = Dtype::f64}), HasSubstr("f32, tf32, f16 and bf16"));
  EXPECT_THAT(reason({.shape = {1, 2, 3, 2, 3, 1, 2}, .layout = Layout::nhwc}), HasSubstr("NHWC"));
}

}  // namespace
}  // namespace gpuvet

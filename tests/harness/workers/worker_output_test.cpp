#include "harness/workers/worker_output.h"

#include <gmock/gmock.h>

namespace gpuvet {
namespace {

TEST(KeptOutput, NoCutLeavesHalfOfAPassword) {
  for (const char gap : {'\n', ' '}) {
    for (std::size_t padding = 3960; padding < 4000; ++padding) {
      std::string tail;
      keep_tail(tail, "https://bob:Secret9@x.example" + (gap + std::string(padding, 'p')));
      EXPECT_TRUE(tail.starts_with("https://") || tail == std::string(padding, 'p')) << padding;
    }
  }
}

TEST(KeptOutput, OneLongWordKeepsItsEnd) {
  std::string tail;
  keep_tail(tail, std::string(9000, 'x') + "\n");
  EXPECT_EQ(tail, std::string(3999, 'x') + "\n");
}

}  // namespace
}  // namespace gpuvet

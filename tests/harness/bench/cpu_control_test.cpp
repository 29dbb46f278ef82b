#include "harness/bench/timing/cpu_control.h"

#include <gtest/gtest.h>

#include <array>
#include <thread>

namespace gpuvet::cpu_control_test {
namespace {

TEST(CpuControl, TimesTheLargeControlsOnlyWhenAsked) {
  for (const int threads : {1, 1024}) {
    CpuControl control(threads);
    const Round large = control.time(true);
    EXPECT_GT(large.control_seconds, 0);
    EXPECT_GT(large.large_control_seconds, 0);
    EXPECT_GT(large.team_control_seconds, 0);
    EXPECT_GT(large.clock_control_seconds, 0);
    const Round small = control.time(false);
    EXPECT_GT(small.control_seconds, 0);
    EXPECT_FALSE(small.large_control_seconds || small.team_control_seconds ||
                 small.clock_control_seconds);
  }
}

TEST(ControlTeam, NoMemberLeavesAMeetingBeforeAllHaveCome) {
  constexpr int members = 5;
  ControlTeam team;
  team.members = members;
  std::atomic<int> come = 0;
  std::array<std::jthread, members> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int meeting = 1; meeting <= 50; ++meeting) {
        ++come;
        team.meet();
        EXPECT_GE(come, meeting * members);
      }
    });
  }
}

}  // namespace
}  // namespace gpuvet::cpu_control_test

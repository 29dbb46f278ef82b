#include "core/base/requirement.h"

#include <gmock/gmock.h>

namespace gpuvet {
namespace {

TEST(Requirement, IsReadInEachSpelling) {
  const auto one =
      Requirement::parse(" Jax_CUDA12.plugin [with-cuda, x] (>=0.4, <1) ; extra == 'a'");
  ASSERT_TRUE(one);
  EXPECT_EQ(one->name, "jax-cuda12-plugin");
  EXPECT_THAT(one->extras, testing::ElementsAre("with-cuda", "x"));
  EXPECT_EQ(one->range, ">=0.4,<1");
  EXPECT_EQ(one->marker, "extra == 'a'");
  EXPECT_EQ(Requirement::parse("a @ https://example.org/a.whl?b=1")->range, "");
}

TEST(Requirement, ANameThatCouldPassForAnOptionOrAPathIsRefused) {
  for (const char* line : {"", "--index-url=x", "../a", "/a", "a$b"})
    EXPECT_FALSE(Requirement::parse(line)) << line;
}

TEST(Requirement, RangesFollowPep440) {
  for (const char* range :
       {"", ">=2.5", "==2.5.1", "==2.5.*", "~=2.4", "~=2.5.0", "<2.10,>2", "!=2.5.0", "<=2.5.1"})
    EXPECT_TRUE(is_in_range("2.5.1+cu124", range)) << range;
  for (const char* range :
       {">=2.10", "==2.5", "==2.4.*", "~=2.4.0", "<2.5.1", ">2.5.1", "!=2.5.*", ">=2,!=2.5.1"})
    EXPECT_FALSE(is_in_range("2.5.1+cu124", range)) << range;
}

TEST(Requirement, ADoubtIsSettledForTheVersion) {
  EXPECT_TRUE(is_in_range("2.6.0a0+git", ">=2.6"));
  EXPECT_TRUE(is_in_range("1!0.1", ">=2"));
  EXPECT_TRUE(is_in_range("", ">=2"));
}

TEST(Requirement, MarkersAreJudgedAndAnUnknownOneDoesNotHold) {
  const std::map<std::string, std::string> values{
      {"extra", ""}, {"python_version", "3.9"}, {"sys_platform", "linux"}};
  for (const char* marker :
       {"", "python_version < '3.10'",
        "sys_platform!=\"win32\" and (extra == 'a' or '3.8' <= python_version)",
        "'lin' in sys_platform"})
    EXPECT_TRUE(marker_holds(marker, values)) << marker;
  for (const char* marker :
       {"extra == 'dev'", "python_version >= '3.10'", "'lin' not in sys_platform",
        "platform_release != 'x'", "(sys_platform == 'linux'"})
    EXPECT_FALSE(marker_holds(marker, values)) << marker;
}

}  // namespace
}  // namespace gpuvet

#include "core/base/path.h"

#include <gtest/gtest.h>

namespace gpuvet::path {
namespace {

TEST(Path, ItsFormTellsTheSystem) {
  EXPECT_TRUE(is_windows("c:/Python"));
  EXPECT_TRUE(is_windows(R"(\\server\share)"));
  EXPECT_FALSE(is_windows("/mnt/c:/x"));
  EXPECT_TRUE(is_absolute("/"));
  EXPECT_FALSE(is_absolute("lib/x"));
  EXPECT_FALSE(is_absolute(""));
}

TEST(Path, JoinsWithTheFoldersSeparator) {
  EXPECT_EQ(join("/env", "lib/x.so"), "/env/lib/x.so");
  EXPECT_EQ(join("/", "lib"), "/lib");
  EXPECT_EQ(join(R"(C:\env\)", "Lib/x.dll"), R"(C:\env\Lib\x.dll)");
  EXPECT_EQ(join("", "x"), "x");
  EXPECT_EQ(join("/env", ""), "/env");
}

TEST(Path, JoiningARootedPathLeavesTheFolder) {
  EXPECT_EQ(join("/env", "/usr/lib"), "/usr/lib");
  EXPECT_EQ(join(R"(C:\env)", R"(D:\x)"), R"(D:\x)");
  EXPECT_EQ(join(R"(C:\env)", R"(\tools\x.dll)"), R"(C:\tools\x.dll)");
  EXPECT_EQ(join(R"(\\server\share\env)", R"(\x)"), R"(\\server\share\x)");
}

TEST(Path, ParentsEndAtTheRoot) {
  EXPECT_EQ(parent("/a/b/"), "/a");
  EXPECT_EQ(parent("/a//b"), "/a");
  EXPECT_EQ(parent("/a"), "/");
  EXPECT_EQ(parent("/"), "/");
  EXPECT_EQ(parent("name"), "");
  EXPECT_EQ(parent(R"(C:\a)"), R"(C:\)");
  EXPECT_EQ(parent(R"(C:\)"), R"(C:\)");
  EXPECT_EQ(parent(R"(\\server\share\a)"), R"(\\server\share\)");
  EXPECT_EQ(parent(R"(\\server\share)"), R"(\\server\share)");
}

TEST(Path, ABackslashPartsNamesOnlyOnWindows) {
  EXPECT_EQ(filename(R"(/a/b\c)"), R"(b\c)");
  EXPECT_EQ(filename(R"(C:\用户/x.dll)"), "x.dll");
  EXPECT_EQ(filename("/a/b/"), "b");
  EXPECT_EQ(filename("/"), "");
}

TEST(Path, NormalizeNeverClimbsAboveARoot) {
  EXPECT_EQ(normalize("/a/./b//../c/"), "/a/c");
  EXPECT_EQ(normalize("/../a"), "/a");
  EXPECT_EQ(normalize("../../a/.."), "../..");
  EXPECT_EQ(normalize("a/.."), ".");
  EXPECT_EQ(normalize(R"(C:/a\..\..\b)"), R"(C:\b)");
  EXPECT_EQ(normalize(R"(\\server\share\a\..\..\b)"), R"(\\server\share\b)");
}

TEST(Path, WithinComparesWholeNames) {
  EXPECT_TRUE(is_within("/env", "/env/"));
  EXPECT_TRUE(is_within("/env/lib", "/"));
  EXPECT_FALSE(is_within("/env2/lib", "/env"));
  EXPECT_FALSE(is_within("/env/../usr", "/env"));
  EXPECT_FALSE(is_within("/ENV/lib", "/env"));
  EXPECT_TRUE(is_within("c:/ENV/Lib", R"(C:\env)"));
}

}  // namespace
}  // namespace gpuvet::path

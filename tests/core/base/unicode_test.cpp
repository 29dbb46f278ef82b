#include "core/base/unicode.h"

#include <gtest/gtest.h>

namespace gpuvet::text {
namespace {

TEST(Unicode, EveryCaseOfALetterFoldsAlike) {
  EXPECT_EQ(case_folded(U'A'), U'a');
  EXPECT_EQ(case_folded(U'Ș'), U'ș');
  EXPECT_EQ(case_folded(U'Ա'), U'ա');
  EXPECT_EQ(case_folded(U'ς'), case_folded(U'Σ'));
  EXPECT_NE(case_folded(U'×'), case_folded(U'÷'));
  EXPECT_EQ(case_folded(U'张'), U'张');
}

TEST(Unicode, TextInACodePageIsNotUtf8) {
  EXPECT_TRUE(is_utf8(""));
  EXPECT_TRUE(is_utf8(std::string_view("深度\0a", 8)));
  EXPECT_FALSE(is_utf8("\xc9\xee\xb6\xc8"));
}

}  // namespace
}  // namespace gpuvet::text

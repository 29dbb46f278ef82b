#include "reports/text/printable.h"

#include <gtest/gtest.h>

#include <random>

#include "core/base/json.h"

namespace gpuvet {
namespace {

TEST(Printable, OrdinaryTextInAnyScriptIsKept) {
  for (const auto* text : {"", R"(C:\用户\张伟\x.dll)", "José 😀 <b>&'\"", "می\u200cروم"}) {
    EXPECT_EQ(printable(text), text);
  }
}

TEST(Printable, ControlsAreSpelledOut) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\t\x7f"), R"(a\x1b[2J\r\n\t\x7f)");
  EXPECT_EQ(printable(std::string(1, '\0')), R"(\x00)");
  EXPECT_EQ(printable("\xc2\x9b \xe2\x80\xa8"), "\\u009b \\u2028");
}

TEST(Printable, TextCannotBeReordered) {
  EXPECT_EQ(printable("\xe2\x80\xae"
                      "lld.exe\xe2\x81\xa6"),
            "\\u202elld.exe\\u2066");
}

TEST(Printable, BytesThatAreNotUtf8AreSpelledOutAndSwallowNothing) {
  EXPECT_EQ(printable("\x9b"
                      "31m"),
            R"(\x9b31m)");
  EXPECT_EQ(printable("\xe6显"), R"(\xe6显)");
  EXPECT_EQ(printable("\xe6\x98"), R"(\xe6\x98)");
  EXPECT_EQ(printable("\xc0\x9b"), R"(\xc0\x9b)");                  // An overlong escape.
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");          // A surrogate.
  EXPECT_EQ(printable("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)");  // Past U+10FFFF.
}

TEST(Printable, AnyBytesBecomeUtf8WithoutControls) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 5000; ++round) {
    std::string bytes(random() % 12, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::string shown = printable(bytes);
    // The JSON library has a UTF-8 decoder of its own, and replaces what that refuses.
    ASSERT_EQ(*json::decode<std::string>(json::encode(shown)), shown);
    for (const unsigned char byte : shown) ASSERT_TRUE(byte >= ' ' && byte != 0x7f) << shown;
    ASSERT_EQ(printable(shown), shown);
  }
}

TEST(DisplayWidth, CountsColumns) {
  EXPECT_EQ(display_width("GPU █"), 5U);
  EXPECT_EQ(display_width("显卡"), 4U);
  EXPECT_EQ(display_width("e\u0301"), 1U);
  EXPECT_EQ(display_width("🚀"), 2U);
  EXPECT_EQ(display_width("น้ำ"), 2U);
}

}  // namespace
}  // namespace gpuvet

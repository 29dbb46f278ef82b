#include "core/base/text.h"

#include <gmock/gmock.h>

#include <limits>

#include "core/base/table.h"
#include "core/base/version.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Text, TrimsBothEndsOnly) {
  EXPECT_EQ(text::trim(" \ta b\r\n"), "a b");
  EXPECT_EQ(text::trim("  "), "");
  EXPECT_EQ(text::trim("\" a\"", "\""), " a");
}

TEST(Text, LowersAsciiAndKeepsOtherBytes) { EXPECT_EQ(text::lower("AZ@[É显卡"), "az@[É显卡"); }

TEST(Text, DoesNotReplaceWithinAReplacement) {
  EXPECT_EQ(text::replace_all("a'b'", "'", "''"), "a''b''");
  EXPECT_EQ(text::replace_all("abc", "", "x"), "abc");
}

TEST(Text, SplitKeepsEmptyPiecesAndWordsDropsThem) {
  EXPECT_THAT(text::split(":a;b:", ":;"), ElementsAre("", "a", "b", ""));
  EXPECT_THAT(text::split("", ":"), ElementsAre(""));
  EXPECT_THAT(text::words("  a\t b\n"), ElementsAre("a", "b"));
}

TEST(Text, LinesTakeWindowsFiles) {
  EXPECT_THAT(text::lines("\xEF\xBB\xBFone\r\n\r\ntwo"), ElementsAre("one", "", "two"));
  EXPECT_THAT(text::lines("one\n"), ElementsAre("one"));
  EXPECT_THAT(text::lines(""), IsEmpty());
}

TEST(Text, JoinsListsOfEveryLength) {
  EXPECT_EQ(text::join({"", "a", ""}, ":"), ":a:");
  EXPECT_EQ(text::join_with_and({}), "");
  EXPECT_EQ(text::join_with_and({"a"}), "a");
  EXPECT_EQ(text::join_with_and({"a", "b"}), "a and b");
  EXPECT_EQ(text::join_with_and({"a", "b", "c"}), "a, b and c");
}

TEST(Text, ValueOfMatchesTheWholeKeyOnItsFirstLine) {
  const auto* config = "version_info = 1\nversion\t= a=b \r\nversion = 3\n";
  EXPECT_EQ(text::value_of(config, "version", '='), "a=b");
  EXPECT_EQ(text::value_of(config, "home", '='), std::nullopt);
}

TEST(Text, AnIntegerIsTheWholeText) {
  EXPECT_EQ(text::to_integer(" -42\n"), -42);
  EXPECT_EQ(text::to_integer("0x10de\n", 16), 0x10de);
  for (const auto* bad : {"", "max", "12 kB", "1.5", "0x10", "9223372036854775808"}) {
    EXPECT_EQ(text::to_integer(bad), std::nullopt) << bad;
  }
}

TEST(Text, BytesUseTheLargestUnit) {
  EXPECT_EQ(text::bytes(0), "0 bytes");
  EXPECT_EQ(text::bytes(1023), "1023 bytes");
  EXPECT_EQ(text::bytes(1536), "1.5 KiB");
  EXPECT_EQ(text::bytes((1U << 30) - 1), "1 GiB");
  EXPECT_EQ(text::bytes(std::numeric_limits<std::uint64_t>::max()), "16 EiB");
}

TEST(Text, OnlyOneIsSingular) {
  EXPECT_EQ(text::counted(0, "core"), "0 cores");
  EXPECT_EQ(text::counted(1, "core"), "1 core");
}

TEST(Table, SkipsCommentsAndTrimsCells) {
  EXPECT_THAT(table_rows("# a | b\n\n 12 | 525.60.13 |\r\n"),
              ElementsAre(ElementsAre("12", "525.60.13", "")));
}

TEST(Version, ReadsTheLeadingNumbersAsWritten) {
  for (const auto& [written, read] : {std::pair{"2.5.1+cu124", "2.5.1"},
                                      {" 450.80.02\n", "450.80.02"},
                                      {"3.13.0rc1", "3.13.0"},
                                      {"2.6.0.dev20241112", "2.6.0"},
                                      {"1.", "1"},
                                      {"1.-2", "1"}}) {
    EXPECT_EQ(Version::parse(written).value().str(), read);
  }
  for (const auto* bad : {"", "None", "-1", ".5", "99999999999"}) {
    EXPECT_FALSE(Version::parse(bad)) << bad;
  }
}

TEST(Version, ComparesNumbersAndNotText) {
  EXPECT_LT((Version{1, 9}), (Version{1, 10}));
  EXPECT_LT((Version{12}), (Version{12, 0, 1}));
  EXPECT_EQ((Version{12}), (Version{12, 0}));
  EXPECT_EQ(Version::parse("450.80.02"), (Version{450, 80, 2}));
}

TEST(Version, DecodesCudasNumber) {
  EXPECT_EQ(Version::from_cuda(12040).str(), "12.4");
  EXPECT_EQ(Version::from_cuda(9020).str(), "9.2");
}

}  // namespace
}  // namespace gpuvet

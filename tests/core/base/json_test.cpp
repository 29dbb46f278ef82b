#include "core/base/json.h"

#include <gmock/gmock.h>

#include <limits>

#include "core/base/version.h"
#include "core/record/record.h"

namespace gpuvet::json {
namespace {

struct Sample {
  int count = 7;
  bool flag = false;
  std::optional<double> rate;
  std::optional<Version> version;
  std::vector<Step> steps;
  std::map<std::string, std::string> names;
  GPUVET_FIELDS(count, flag, rate, version, steps, names)
};

TEST(Json, WritesMembersInOrderAndReadsThemBack) {
  const std::string text =
      R"({"count":-3,"flag":true,"rate":0.1,"version":"450.80.02","steps":[{"name":"显卡\"\u001b",)"
      R"("outcome":"timed-out","detail":""}],"names":{"a":"C:\\b"}})";
  const Sample sample{-3,
                      true,
                      0.1,
                      Version::parse("450.80.02"),
                      {{"显卡\"\x1b", Outcome::timed_out}},
                      {{"a", "C:\\b"}}};
  EXPECT_EQ(encode(sample), text);
  EXPECT_EQ(encode(*decode<Sample>(text)), text);
}

TEST(Json, EmptyListsKeepTheirKind) {
  EXPECT_EQ(encode(Sample{}),
            R"({"count":7,"flag":false,"rate":null,"version":null,"steps":[],"names":{}})");
}

TEST(Json, WhatJsonCannotHoldIsReplaced) {
  EXPECT_EQ(encode(std::numeric_limits<double>::quiet_NaN()), "null");
  EXPECT_EQ(encode(std::numeric_limits<double>::infinity()), "null");
  EXPECT_EQ(encode(std::string("a\xffz")), "\"a\uFFFDz\"");
}

TEST(Json, OlderAndNewerDocumentsAreRead) {
  const auto sample = decode<Sample>(
      "\xEF\xBB\xBF"
      R"({"rate":2,"count":null,"later":[{}]})");
  ASSERT_TRUE(sample);
  EXPECT_EQ(sample->rate, 2.0);
  EXPECT_EQ(sample->count, 7);
}

TEST(Json, AWrongTypeIsRefused) {
  for (const auto* text :
       {"[]", R"({"count":"3"})", R"({"count":1.5})", R"({"flag":1})", R"({"steps":{}})",
        R"({"steps":[{"outcome":"fine"}]})", R"({"version":"new"})", R"({"names":[]})"}) {
    EXPECT_FALSE(decode<Sample>(text)) << text;
  }
}

TEST(Json, AHugeWholeNumberDoesNotTurnNegative) {
  EXPECT_EQ(decode<Sample>(R"({"rate":10000000000000000000})")->rate, 1e19);
  EXPECT_FALSE(decode<Sample>(R"({"count":18446744073709551615})"));
}

TEST(Json, DamagedTextIsRefusedWithItsPlace) {
  for (const auto* text : {"", "{", "{} {}", "[1,]", "NaN", "1e999", "\"\xff\""}) {
    EXPECT_FALSE(parse(text)) << text;
  }
  EXPECT_EQ(parse("[1,?]").error().message, "the JSON is not valid at byte 4");
}

TEST(Json, NestingHasALimit) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_TRUE(parse(nested(64)));
  EXPECT_EQ(parse(nested(65)).error().message, "the JSON is nested too deeply");
  EXPECT_FALSE(parse(nested(1'000'000)));
}

}  // namespace
}  // namespace gpuvet::json

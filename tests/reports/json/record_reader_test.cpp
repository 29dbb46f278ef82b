#include "reports/json/record_reader.h"

#include <gmock/gmock.h>

#include <random>

#include "core/base/unicode.h"
#include "core/record/record_json.h"
#include "reports/formats.h"
#include "tests/reports/sample_record.h"

namespace gpuvet::reports {
namespace {

using testing::HasSubstr;

std::string refusal_of(std::string_view bytes) {
  const auto record = read_record(bytes);
  return record ? "it was read" : record.error().message;
}

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

TEST(RecordReader, Utf16BecomesUtf8) {
  using namespace std::string_view_literals;
  EXPECT_EQ(text::from_utf16("\xFF\xFE{\0\xE9\0\x3E\x66\x3D\xD8\x00\xDE"sv), "{é显😀");
  EXPECT_EQ(text::from_utf16("\0{\xD8\x3D\0}\0"sv), "{\uFFFD}");
  EXPECT_EQ(text::from_utf16("{}"), std::nullopt);
}

TEST(RecordReader, EveryCutOfARecordIsCalledCut) {
  Record record = sample_record();
  record.verdict.summary = "显卡 \x1b \"";
  const std::string whole = json::encode(record);
  EXPECT_EQ(json::encode(*read_record(whole)), whole);
  for (std::size_t size = 1; size < whole.size(); ++size) {
    ASSERT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("cut short")) << size;
  }
}

TEST(RecordReader, EachKindOfForeignFileHasItsOwnMessage) {
  EXPECT_EQ(refusal_of(""), "it is empty");
  EXPECT_EQ(refusal_of("\xEF\xBB\xBF \r\n"), "it is empty");
  EXPECT_EQ(refusal_of("\xFF\xFE"), "it is empty");
  EXPECT_THAT(refusal_of(R"({"context":{},"benchmarks":[]})"), HasSubstr("Google Benchmark"));
  for (const char* other : {"[1]", "{}", R"({"schema":7})", R"({"schema":"a","verdict":1})"}) {
    EXPECT_EQ(refusal_of(other), "it is JSON, but not a gpuvet record") << other;
  }
  EXPECT_THAT(refusal_of("hello"), HasSubstr("neither JSON nor HTML"));
  EXPECT_THAT(refusal_of("<html></html>"), HasSubstr("no gpuvet report"));
  EXPECT_THAT(refusal_of(render(Format::text, sample_record())), HasSubstr("text or Markdown"));
  EXPECT_THAT(refusal_of(R"({"schema":2,"verdict":[]})"), HasSubstr("schema 2 is newer"));
  EXPECT_THAT(refusal_of(R"({"schema":1,"verdict":[]})"), HasSubstr("\"verdict\" holds a value"));
  EXPECT_THAT(refusal_of(R"({"schema":1,,})"), HasSubstr("not valid at byte 13"));
}

TEST(RecordReader, APageYieldsItsJsonElement) {
  const std::string start = R"(<!DOCTYPE html><title>gpuvet</title><script>x</script>)";
  const std::string element =
      R"(<script id="r" type="application/json">{"schema":1,"verdict":{"summary":"\u003c"}})";
  EXPECT_EQ(read_record(start + element + "</script>")->verdict.summary, "<");
  EXPECT_THAT(refusal_of(start + element), HasSubstr("cut short"));
  EXPECT_THAT(refusal_of(start), HasSubstr("cut short"));
}

TEST(RecordReader, LimitsAreStatedInTheRefusal) {
  const auto with = [](const std::string& name, const std::string& item, std::size_t count) {
    return R"({"schema":1,"verdict":{},")" + name + "\":[" + repeated(item + ",", count - 1) +
           item + "]}";
  };
  EXPECT_EQ(refusal_of(with("measurements", "{}", 2000)), "it was read");
  EXPECT_THAT(refusal_of(with("measurements", "{}", 2001)), HasSubstr("2000 measurements"));
  EXPECT_THAT(refusal_of(with("libraries", "{}", 10'001)), HasSubstr("10000 libraries"));
  EXPECT_THAT(refusal_of(with("checks", "{}", 200'000)), HasSubstr("200000 objects"));
  EXPECT_THAT(refusal_of(with("x", "0", 2'000'000)), HasSubstr("2000000 values"));
  EXPECT_THAT(refusal_of(std::string(100'000, '[')), HasSubstr("nested too deeply"));
  EXPECT_THAT(refusal_of(std::string(max_record_bytes + 1, ' ')), HasSubstr("larger than 64 MiB"));
}

TEST(RecordReader, DamagedRecordsAreRefusedOrDrawn) {
  const std::string whole = json::encode(sample_record());
  std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  int drawn = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::string damaged = whole;
    damaged[chance() % damaged.size()] = "09-e\"{}[],:\\\xff"[chance() % 13];
    if (const auto record = read_record(damaged)) {
      drawn += render(Format::text, *record).starts_with("gpuvet: ");
    } else {
      EXPECT_NE(record.error().message, "");
    }
  }
  EXPECT_GT(drawn, 50);
}

}  // namespace
}  // namespace gpuvet::reports

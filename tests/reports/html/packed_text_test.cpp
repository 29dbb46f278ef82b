#include "reports/html/packed_text.h"

#include <gmock/gmock.h>

#include <random>

namespace gpuvet::reports {
namespace {

std::string unpacked_or_error(std::string_view base64, std::size_t max_bytes = 1 << 20) {
  const auto text = unpacked(base64, max_bytes);
  return text ? *text : "error: " + text.error().message;
}

TEST(PackedText, AnyBytesComeBack) {
  for (const std::size_t size : {0, 1, 2, 3, 4, 16384, 100'000}) {
    std::mt19937 random(static_cast<unsigned>(size));
    std::string bytes(size, 0);
    for (char& byte : bytes) byte = static_cast<char>(random());
    EXPECT_EQ(unpacked_or_error(packed(bytes)), bytes);
  }
}

TEST(PackedText, ReadsWhatGzipAndBase64Write) {
  EXPECT_EQ(unpacked_or_error("H4sIAAAAAAAAA0sv\r\nKC1LLQEABRCeHgYAAAA="), "gpuvet");
}

TEST(PackedText, ACutOrAChangedDigitIsDamage) {
  const std::string whole = packed("a record of some length, to be cut anywhere");
  for (std::size_t size = 0; size + 4 <= whole.size(); ++size) {
    EXPECT_THAT(unpacked_or_error(whole.substr(0, size)), testing::HasSubstr("is damaged"));
  }
  for (const char other : {'A', '*'}) {
    std::string changed = whole;
    changed[30] = other;
    EXPECT_THAT(unpacked_or_error(changed), testing::HasSubstr("is damaged"));
  }
}

TEST(PackedText, UnpackingStopsAtTheLimit) {
  const std::string spaces(1 << 20, ' ');
  EXPECT_EQ(unpacked_or_error(packed(spaces)), spaces);
  EXPECT_THAT(unpacked_or_error(packed(spaces + ' ')), testing::HasSubstr("larger than 1 MiB"));
}

}  // namespace
}  // namespace gpuvet::reports

#include "core/base/version.h"

#include <algorithm>
#include <charconv>

#include "core/base/text.h"

namespace gpuvet {

Version::Version() : Version({0}) {}
Version::Version(const Version& other) = default;
Version::Version(Version&& other) noexcept = default;
Version& Version::operator=(const Version& other) = default;
Version& Version::operator=(Version&& other) noexcept = default;
Version::~Version() = default;

Version::Version(std::initializer_list<int> parts) : parts_(parts) {
  for (const int part : parts) text_ += (text_.empty() ? "" : ".") + std::to_string(part);
}

std::optional<Version> Version::parse(std::string_view text) {
  text = text::trim(text);
  Version version;
  version.parts_.clear();
  std::size_t used = 0;
  for (std::size_t at = 0; at < text.size() && text[at] != '-'; at = used + 1) {
    int part = 0;
    const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), part);
    if (error != std::errc{}) break;
    version.parts_.push_back(part);
    used = static_cast<std::size_t>(end - text.data());
    if (!text.substr(used).starts_with('.')) break;
  }
  if (version.parts_.empty()) return std::nullopt;
  version.text_ = text.substr(0, used);
  return version;
}

Version Version::from_cuda(int encoded) { return {encoded / 1000, encoded % 1000 / 10}; }

std::strong_ordering Version::operator<=>(const Version& other) const {
  for (std::size_t i = 0; i < std::max(parts_.size(), other.parts_.size()); ++i) {
    if (part(i) != other.part(i)) return part(i) <=> other.part(i);
  }
  return std::strong_ordering::equal;
}

}  // namespace gpuvet

#pragma once

#include <compare>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuvet {

// Dotted numbers. Absent parts count as zero, so 12 equals 12.0.
class Version {
 public:
  Version();
  Version(std::initializer_list<int> parts);
  // Defined in version.cpp, since nearly every file would compile them again.
  Version(const Version& other);
  Version(Version&& other) noexcept;
  Version& operator=(const Version& other);
  Version& operator=(Version&& other) noexcept;
  ~Version();

  // Reads the leading numbers and ignores the rest: "2.5.1+cu124" is 2.5.1.
  static std::optional<Version> parse(std::string_view text);
  // CUDA's 1000 * major + 10 * minor.
  static Version from_cuda(int encoded);

  int part(std::size_t index) const { return index < parts_.size() ? parts_[index] : 0; }
  int major() const { return part(0); }
  int minor() const { return part(1); }
  Version major_minor() const { return {major(), minor()}; }
  // As it was written, with the leading zeros of "450.80.02".
  const std::string& str() const { return text_; }

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return (*this <=> other) == 0; }

 private:
  std::vector<int> parts_;
  std::string text_;
};

}  // namespace gpuvet

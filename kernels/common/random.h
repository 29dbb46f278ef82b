#pragma once

#include <cstdint>

namespace gpuvet {

// SplitMix64. Matrices need tens of millions of numbers, the same with every standard library.
class RandomBits {
 public:
  explicit RandomBits(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  // Either sign, and a magnitude from `least` to `most`.
  std::int64_t next_signed(std::int64_t least, std::int64_t most) {
    const std::uint64_t bits = next();
    const auto magnitude =
        least + static_cast<std::int64_t>((bits >> 32) * (most - least + 1) >> 32);
    return magnitude * (1 - static_cast<std::int64_t>(bits & 2));
  }

 private:
  std::uint64_t state_;
};

}  // namespace gpuvet

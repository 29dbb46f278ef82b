#include "kernels/workloads/memory/pattern.h"

#include <emmintrin.h>
#include <fmt/core.h>

#include <cstring>

#include "kernels/backends/cuda/basic_launch.h"

namespace gpuvet {
namespace {

using cuda_basic::pattern_step;

// Yields two words at a time, which keeps up with the memory.
class WordPairs {
 public:
  WordPairs(std::uint64_t seed, std::uint64_t first)
      : counts_(pair(seed + first * pattern_step, seed + (first + 1) * pattern_step)) {}

  __m128i next() {
    const __m128i words = _mm_xor_si128(counts_, _mm_srli_epi64(counts_, 32));
    counts_ = _mm_add_epi64(counts_, pair(2 * pattern_step, 2 * pattern_step));
    return words;
  }

 private:
  static __m128i pair(std::uint64_t low, std::uint64_t high) {
    return _mm_set_epi64x(static_cast<long long>(high), static_cast<long long>(low));
  }

  __m128i counts_;
};

}  // namespace

std::uint64_t pattern_word(std::uint64_t seed, std::uint64_t index) {
  const std::uint64_t count = seed + index * pattern_step;
  return count ^ count >> 32;
}

Mismatch wrong_word(std::uint64_t seed, std::uint64_t index, std::uint64_t found) {
  const std::uint64_t right = pattern_word(seed, index);
  if (found == right) {
    return {.detail = fmt::format("the word at byte {} was wrong once, and then right", index * 8)};
  }
  return {.detail = fmt::format("the word at byte {} is {:#018x}, and should be {:#018x}",
                                index * 8, found, right)};
}

void write_pattern(Region region, std::uint64_t seed, std::uint64_t first) {
  WordPairs pairs(seed, first);
  for (std::size_t at = 0; at < region.size(); at += sizeof(__m128i)) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(&region[at]), pairs.next());
  }
}

std::optional<Mismatch> check_pattern(Region region, std::uint64_t seed, std::uint64_t first) {
  WordPairs pairs(seed, first);
  for (std::size_t at = 0; at < region.size(); at += sizeof(__m128i)) {
    const __m128i found = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&region[at]));
    const int equal_bytes = _mm_movemask_epi8(_mm_cmpeq_epi8(found, pairs.next()));
    if (equal_bytes == 0xffff) continue;
    const std::size_t index = at / 8 + ((equal_bytes & 0xff) == 0xff ? 1 : 0);
    std::uint64_t word = 0;
    std::memcpy(&word, &region[index * 8], sizeof word);
    return wrong_word(seed, first + index, word);
  }
  return std::nullopt;
}

}  // namespace gpuvet

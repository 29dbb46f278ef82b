#include "kernels/backends/cpu/builtin/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "platform/compiler.h"

namespace gpuvet {
namespace {

struct Choice {
  std::string_view name;
  const MicroKernel* kernel;
  std::string_view needs;
};

// Fastest first.
constexpr auto choices = std::to_array<Choice>({
    {"avx512", &avx512_kernel, "avx512f"},
    {"avx2", &avx2_kernel, "avx2 fma"},
    {"portable", &portable_kernel, ""},
});

text::Strings missing_features(const Cpu& cpu, const Choice& choice) {
  text::Strings names = text::words(choice.needs);
  std::erase_if(names, [&](const std::string& name) { return has(cpu.instructions, name); });
  return names;
}

// Intel and AMD describe their caches in the same form, under different leaves.
std::int64_t level_2_cache_bytes() {
  constexpr std::uint32_t extended = 0x80000000;
  for (const std::uint32_t leaf : {0x4U, 0x8000001dU}) {
    if (cpuid(leaf & extended)[0] < leaf) continue;
    for (std::uint32_t index = 0; index < 8; ++index) {
      const auto [kind, geometry, last_set, flags] = cpuid(leaf, index);
      if ((kind & 0x1f) == 0) break;
      if ((kind >> 5 & 7) != 2) continue;
      const std::int64_t ways = (geometry >> 22) + 1;
      const std::int64_t line = (geometry & 0xfff) + 1;
      return ways * line * (last_set + 1);
    }
  }
  return std::int64_t{256} << 10;  // The smallest in a processor with AVX2.
}

}  // namespace

Result<const MicroKernel*> choose_micro_kernel(std::string_view name, const Cpu& cpu) {
  text::Strings names;
  for (const Choice& choice : choices) {
    names.emplace_back(choice.name);
    if (!name.empty() && name != choice.name) continue;
    const text::Strings missing = missing_features(cpu, choice);
    if (missing.empty()) return choice.kernel;
    if (name.empty()) continue;
    return Error{fmt::format("the {} kernel needs {}, which this CPU does not offer", name,
                             text::join_with_and(missing))};
  }
  return Error{
      fmt::format("'{}' is no kernel; the kernels are {}", name, text::join_with_and(names))};
}

Blocks choose_blocks(const MicroKernel& kernel) {
  const std::int64_t cache = level_2_cache_bytes();
  // The rest is for the strips of A and C that pass through, and for a core's second thread.
  const std::int64_t floats = cache * 3 / 8 / std::int64_t{sizeof(float)};
  const std::int64_t depth = cache >= std::int64_t{512} << 10 ? 512 : 256;
  const std::int64_t panels = std::clamp<std::int64_t>(floats / depth / kernel.columns, 1, 32);
  return {.rows = 2048, .columns = panels * kernel.columns, .depth = depth};
}

}  // namespace gpuvet

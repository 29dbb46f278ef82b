#pragma once

// The benchmarks of the install guides, whose ways of timing mislead their readers.

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/facts/measurement.h"

namespace gpuvet {

struct Preset {
  std::string_view name;
  std::string_view module;
  std::int64_t side;
};

inline constexpr std::array<Preset, 2> presets{
    {{"torch-guide", "torch", 10000}, {"paddle-guide", "paddle", 5000}}};

// By the names that probes/python/framework_bench.py gives them.
using GuideSeconds = std::map<std::string, double>;

// Each of the guides' timings beside the right one, which comes from the verified rows.
// `absence` says why `seconds` is empty, if it is.
std::vector<GuideTiming> guide_timings(const Preset& preset, std::int64_t side,
                                       const GuideSeconds& seconds, const std::string& absence,
                                       const std::vector<Measurement>& rows);

}  // namespace gpuvet

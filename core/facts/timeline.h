#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "core/facts/watch.h"

namespace gpuvet {

// One sample for consecutive ones that began at `start`: means over time, and the most memory.
JobSample merged(std::span<const JobSample> samples, double start);

// At most `count` samples, each for about the same length of time where the timeline allows.
std::vector<JobSample> condensed(const std::vector<JobSample>& timeline, std::size_t count);

// "4.2 s", "12 min", "3.5 h".
std::string duration(double seconds);

}  // namespace gpuvet

#pragma once

#include <functional>
#include <vector>

#include "core/base/result.h"

namespace gpuvet {

// Google Benchmark's loop: `count` repetitions, each timed by what `take_sample` returns.
Result<std::vector<double>> collect_samples(int count,
                                            const std::function<Result<double>()>& take_sample);

// The standard error of the median, as a share of it. Outliers hardly move it.
double noise_of_median(const std::vector<double>& samples);

// More digits than these would only make a record longer.
double with_six_digits(double value);

}  // namespace gpuvet

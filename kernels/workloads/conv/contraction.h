#pragma once

// Each pass is the same sum. Within a group,
//   output[i][j][position] = sum over t and taps of first[i][t][tap] * second[j][t][tap],
// where (i, j, t) are (image, filter, channel) forward, (image, channel, filter) for the data's
// gradient, and (channel, filter, image) for the filter's.

#include <cstdint>
#include <vector>

#include "kernels/workloads/conv/shape.h"

namespace gpuvet {

enum class ConvAxis { image, channel, filter };

struct ConvAxes {
  ConvAxis i;
  ConvAxis j;
  ConvAxis t;
};

ConvAxes axes_of(Pass pass);
// Within one group.
std::int64_t length_of(const ConvShape& shape, ConvAxis axis);
ConvShape with_length(ConvShape shape, ConvAxis axis, std::int64_t length);

// Where a tensor keeps [group][row][column][position]. An input's row is i or j, and its column t.
struct ConvStrides {
  std::int64_t group = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t position = 0;
};

ConvStrides strides_of(const Conv& conv, ConvRole role);

// Two positions that meet, one in each input.
struct Tap {
  std::int64_t first;
  std::int64_t second;
};

// Those of one position of the output. The padding has none.
void find_taps(const Conv& conv, std::int64_t position, std::vector<Tap>& taps);

}  // namespace gpuvet

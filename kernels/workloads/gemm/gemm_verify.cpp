// Checksums point at the stretches of C that look worst, and those are recomputed in double
// precision. Only a recomputed element can fail, so rounding in a checksum accuses nobody.

#include "kernels/workloads/gemm/gemm_verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace gpuvet {
namespace {

constexpr std::int64_t segments_per_row = 4;
constexpr std::size_t recomputed_segments = 2;

using Numbers = std::vector<double>;

struct Matrix {
  const Tensor& elements;
  std::int64_t rows;
  std::int64_t columns;
  bool transposed;  // Its columns lie in memory one after another.
};

// A weight for each column from `first` on.
struct Weights {
  std::int64_t first = 0;
  Numbers values;
};

struct Segment {
  std::int64_t row = 0;
  std::int64_t index = 0;
  double discrepancy = 0;
};

double dot(const double* first, const double* second, std::size_t count) {
  constexpr std::size_t lanes = 8;  // Several sums, so that additions overlap.
  std::array<double, lanes> sums{};
  std::size_t at = 0;
  for (; at + lanes <= count; at += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane)
      sums[lane] += first[at + lane] * second[at + lane];
  }
  for (; at < count; ++at) sums[0] += first[at] * second[at];
  double sum = 0;
  for (const double part : sums) sum += part;
  return sum;
}

void add_multiple(double* to, double factor, const double* from, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) to[at] += factor * from[at];
}

// For each set of weights, every row's weighted sum. The matrix is read once, in memory's order.
std::vector<Weights> weigh_rows(const Matrix& matrix, const std::vector<Weights>& sets) {
  std::vector<Weights> sums(sets.size(), {.values = Numbers(matrix.rows)});
  Numbers line(matrix.transposed ? matrix.rows : matrix.columns);
  for (std::int64_t index = 0; index < (matrix.transposed ? matrix.columns : matrix.rows);
       ++index) {
    matrix.elements.read(index * line.size(), line);
    for (std::size_t set = 0; set < sets.size(); ++set) {
      const auto& [first, weights] = sets[set];
      if (!matrix.transposed) {
        sums[set].values[index] = dot(line.data() + first, weights.data(), weights.size());
      } else if (index >= first && index - first < std::ssize(weights)) {
        add_multiple(sums[set].values.data(), weights[index - first], line.data(), line.size());
      }
    }
  }
  return sums;
}

// Integers, which keep the checksums of exact inputs exact. Within a factor of two of each other,
// so that no column counts for little; random, so that errors do not cancel.
std::vector<Weights> segment_weights(std::int64_t columns) {
  RandomBits random(1);
  const std::int64_t count = std::min(segments_per_row, columns);
  std::vector<Weights> sets;
  for (std::int64_t index = 0; index < count; ++index) {
    const std::int64_t first = index * columns / count;
    Numbers weights((index + 1) * columns / count - first);
    for (double& weight : weights) weight = static_cast<double>(random.next_signed(512, 1023));
    sets.push_back({first, std::move(weights)});
  }
  return sets;
}

// Worst first, and none that agrees exactly. C must be finite.
std::vector<Segment> worst_segments(const GemmMatrices& matrices,
                                    const std::vector<Weights>& sets) {
  const auto [m, n, k, transpose_a, transpose_b] = matrices.shape;
  const auto found = weigh_rows({matrices.c, m, n, false}, sets);
  // The checksums of A * B are A times the checksums of B.
  const auto wanted = weigh_rows({matrices.a, m, k, transpose_a},
                                 weigh_rows({matrices.b, k, n, transpose_b}, sets));
  std::vector<Segment> worst;
  for (std::int64_t row = 0; row < m; ++row) {
    for (std::int64_t index = 0; index < std::ssize(sets); ++index) {
      const Segment segment{row, index,
                            std::abs(found[index].values[row] - wanted[index].values[row])};
      if (segment.discrepancy == 0) continue;
      worst.insert(std::ranges::upper_bound(worst, segment.discrepancy, std::greater{},
                                            &Segment::discrepancy),
                   segment);
      if (worst.size() > recomputed_segments) worst.pop_back();
    }
  }
  return worst;
}

void drop_signs(Numbers& numbers) {
  for (double& number : numbers) number = std::abs(number);
}

// Elements of one row of A * B; or, with `magnitudes`, the sums of their terms' magnitudes.
Numbers recompute(const GemmMatrices& matrices, std::int64_t row, const Weights& columns,
                  bool magnitudes) {
  const auto [m, n, k, transpose_a, transpose_b] = matrices.shape;
  Numbers of_a(k);
  for (std::int64_t term = 0; term < k; ++term) {
    of_a[term] = matrices.a.at(transpose_a ? term * m + row : row * k + term);
  }
  if (magnitudes) drop_signs(of_a);
  Numbers sums(columns.values.size());
  Numbers line(transpose_b ? k : sums.size());
  for (std::int64_t index = 0; index < (transpose_b ? std::ssize(sums) : k); ++index) {
    matrices.b.read(transpose_b ? (columns.first + index) * k : index * n + columns.first, line);
    if (magnitudes) drop_signs(line);
    if (transpose_b) {
      sums[index] = dot(of_a.data(), line.data(), k);
    } else {
      add_multiple(sums.data(), of_a[index], line.data(), line.size());
    }
  }
  return sums;
}

std::optional<Mismatch> check_segment(const GemmMatrices& matrices, std::int64_t row,
                                      const Weights& columns) {
  const Dtype dtype = matrices.a.dtype();
  const bool exact = matrices.inputs == Inputs::exact;
  const Numbers sums = recompute(matrices, row, columns, false);
  const Numbers magnitudes = exact ? Numbers(sums.size()) : recompute(matrices, row, columns, true);
  const double bound = rounding_bound(dtype, matrices.shape.k);
  for (std::size_t at = 0; at < sums.size(); ++at) {
    const double found = matrices.c.at(row * matrices.shape.n + columns.first + at);
    const double allowed = exact ? 0 : bound * magnitudes[at] + rounding_floor(dtype);
    if (std::abs(found - sums[at]) <= allowed) continue;
    const int digits = dtype == Dtype::f64 ? 17 : 9;
    return Mismatch{MeasurementFault::wrong_value,
                    fmt::format("C[{}][{}] is {:.{}g} and should be {:.{}g} {}", row,
                                columns.first + at, found, digits, sums[at], digits,
                                exact ? "exactly" : fmt::format("within {:.2g}", allowed))};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Mismatch> verify_gemm(const GemmMatrices& matrices) {
  const Tensor& c = matrices.c;
  const auto columns = static_cast<std::size_t>(matrices.shape.n);
  if (const auto bad = c.find_not_finite()) {
    return Mismatch{
        MeasurementFault::not_finite,
        fmt::format("C[{}][{}] is {} (not finite: {} of {} elements)", bad->first / columns,
                    bad->first % columns, std::isnan(c.at(bad->first)) ? "NaN" : "infinite",
                    bad->count, c.size())};
  }
  const std::vector<Weights> sets = segment_weights(matrices.shape.n);
  for (const Segment& segment : worst_segments(matrices, sets)) {
    if (auto mismatch = check_segment(matrices, segment.row, sets[segment.index])) return mismatch;
  }
  return std::nullopt;
}

}  // namespace gpuvet

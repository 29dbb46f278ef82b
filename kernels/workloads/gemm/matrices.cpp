#include "kernels/workloads/gemm/matrices.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace gpuvet {
namespace {

std::size_t in_a(const GemmShape& shape, std::int64_t row, std::int64_t term) {
  return shape.transpose_a ? term * shape.m + row : row * shape.k + term;
}

std::size_t in_b(const GemmShape& shape, std::int64_t term, std::int64_t column) {
  return shape.transpose_b ? column * shape.k + term : term * shape.n + column;
}

void fill_narrow(const GemmMatrices& matrices, std::int64_t range, RandomBits& random) {
  const auto most = static_cast<std::int64_t>(std::sqrt(range / matrices.shape.k));
  matrices.a.fill_integers(most, RandomBits(random.next()));
  matrices.b.fill_integers(most, RandomBits(random.next()));
}

// A float holds every integer up to 2^24, and the magnitudes of an element's terms add up to no
// more. Half of that goes to at most 16 terms that multiply a 19-bit number by 1 or -1; the wide
// factor is in A and B by turns. No term is zero, so none can be left out unnoticed.
void fill_too_wide_for_tf32(const GemmMatrices& matrices, RandomBits& random) {
  constexpr std::int64_t half_range = 1 << 23;
  constexpr std::int64_t wide_terms = 16;
  fill_narrow(matrices, half_range, random);
  const GemmShape& shape = matrices.shape;
  const auto next = [&](std::int64_t most) {
    return static_cast<double>(random.next_signed(1, most));
  };
  const std::int64_t spacing = (shape.k + wide_terms - 1) / wide_terms;
  for (std::int64_t term = 0; term < shape.k; term += spacing) {
    std::int64_t max_a = half_range / wide_terms;
    std::int64_t max_b = 1;
    if (term / spacing % 2 == 1) std::swap(max_a, max_b);
    for (std::int64_t row = 0; row < shape.m; ++row) {
      matrices.a.set(in_a(shape, row, term), next(max_a));
    }
    for (std::int64_t column = 0; column < shape.n; ++column) {
      matrices.b.set(in_b(shape, term, column), next(max_b));
    }
  }
}

// A half type holds few integers, so each column of B has no more ones than that, and zeros
// between them. Neighbouring columns have theirs in different terms.
void fill_sparse(const GemmMatrices& matrices, RandomBits& random) {
  const GemmShape& shape = matrices.shape;
  const auto range = static_cast<std::int64_t>(1 / unit_roundoff(matrices.c.dtype()));
  const std::int64_t spacing = (shape.k + range - 1) / range;
  matrices.a.fill_integers(1, RandomBits(random.next()));
  std::vector<double> line(shape.b_stride());
  for (std::int64_t index = 0; index < (shape.transpose_b ? shape.n : shape.k); ++index) {
    for (std::int64_t at = index % spacing; at < std::ssize(line); at += spacing) {
      line[at] = static_cast<double>(random.next_signed(1, 1));
    }
    matrices.b.write(index * line.size(), line);
    std::ranges::fill(line, 0);
  }
}

}  // namespace

Task gemm_task(const GemmShape& shape, Dtype dtype, std::string label) {
  const std::string variant{shape.transpose_a ? 'T' : 'N', shape.transpose_b ? 'T' : 'N'};
  return {.dtype = dtype,
          .label = std::move(label),
          .variant = variant == "NN" ? "" : variant,
          .sizes = {shape.m, shape.n, shape.k}};
}

GemmShape gemm_shape(const Task& task) {
  return {task.sizes.at(0), task.sizes.at(1), task.sizes.at(2), task.variant.starts_with('T'),
          task.variant.ends_with('T')};
}

Result<GemmMatrices> GemmMatrices::allocate(const GemmShape& shape, Dtype dtype) {
  const auto a = Tensor::allocate(dtype, shape.m * shape.k);
  if (!a) return a.error();
  const auto b = Tensor::allocate(dtype, shape.k * shape.n);
  if (!b) return b.error();
  const auto c = Tensor::allocate(result_type(dtype), shape.m * shape.n);
  if (!c) return c.error();
  return GemmMatrices{.shape = shape, .a = *a, .b = *b, .c = *c};
}

void GemmMatrices::fill(Inputs kind, std::uint64_t seed) {
  inputs = kind;
  RandomBits random(seed);
  c.fill_nan();
  if (kind == Inputs::random) {
    a.fill_random(RandomBits(random.next()));
    b.fill_random(RandomBits(random.next()));
  } else if (a.dtype() == Dtype::tf32) {
    fill_narrow(*this, 1 << 22, random);
  } else if (element_bytes(a.dtype()) == 2) {
    fill_sparse(*this, random);
  } else {
    fill_too_wide_for_tf32(*this, random);
  }
}

}  // namespace gpuvet

#include "kernels/backends/cpu/builtin/sgemm.h"

#include <algorithm>
#include <deque>

#include "kernels/backends/cpu/builtin/blocked_job.h"
#include "kernels/backends/cpu/builtin/pieces.h"

namespace gpuvet {
namespace {

using namespace pieces;

// With less than this for each, waking more threads costs more than they save.
constexpr double min_flops_per_thread = 2e5;
// With this many rows for each thread, packing B once in each costs less than sharing A and C
// does between cores that have no cache in common.
constexpr Index rows_to_work_alone = 512;
constexpr Index most_panel_rows = 128;

// A single row is stored the same either way, and every path prefers it untransposed.
template <class Element>
MatrixBlock<Element> simplified(const MatrixBlock<Element>& block) {
  if (block.rows != 1 || !block.transposed || block.stride != 1) return block;
  return {block.start, block.columns, 1, block.columns, false};
}

ProductView product_of(const GemmOperands& operands) {
  const GemmShape& shape = operands.shape;
  return {{operands.a.data(), shape.a_stride(), shape.m, shape.k, shape.transpose_a},
          {operands.b.data(), shape.b_stride(), shape.k, shape.n, shape.transpose_b},
          {operands.c.data(), shape.n, shape.m, shape.n, false}};
}

// The product with its shorter side as the rows of A, so that B is the larger input.
ProductView with_larger_input_as_b(const ProductView& product) {
  const ProductView result = product.c.rows <= product.c.columns ? product : flipped(product);
  // A single column of B is stored the same either way too.
  return {simplified(result.a), flipped(simplified(flipped(result.b))), simplified(result.c)};
}

// Keeps the area of B's block, and makes it deeper for a narrow product or wider for a shallow one.
Blocks fit(Blocks blocks, const ProductView& product, const MicroKernel& kernel) {
  const Index area = blocks.columns * blocks.depth;
  if (product.c.columns < blocks.columns && !product.a.transposed) {
    blocks.columns = round_up(product.c.columns, kernel.columns);
    // A is then read only once, and its longer rows are worth a third more of the cache.
    blocks.depth = area * 4 / 3 / blocks.columns;
  } else if (product.a.columns < blocks.depth) {
    blocks.columns = area / product.a.columns / kernel.columns * kernel.columns;
  }
  return blocks;
}

// Whether A has few rows, and these so long that adding up a vector's partial sums costs little.
bool suits_dots(const InputBlock& a, const MicroKernel& kernel) {
  if (a.rows <= kernel.rows) return a.columns >= a.rows * kernel.lanes;
  return a.rows <= kernel.quad_rows && a.columns >= a.rows * 2 * kernel.lanes;
}

// Whether A is so short that reading B is much of the work, and both are read in place.
bool suits_panels(const ProductView& product, const MicroKernel& kernel) {
  const OutputBlock& c = product.c;
  return !product.a.transposed && !product.b.transposed && c.columns >= 4 * c.rows &&
         c.rows >= least_panel_strips * kernel.rows && c.rows <= most_panel_rows;
}

// Copies a transposed block into plain rows.
InputBlock untransposed(const InputBlock& block, float* to) {
  for (Index column = 0; column < block.columns; ++column) {
    for (Index row = 0; row < block.rows; ++row) {
      to[row * block.columns + column] = block.start[column * block.stride + row];
    }
  }
  return {to, block.columns, block.rows, block.columns, false};
}

}  // namespace

// The path depends on the shape alone, so that the result does not depend on the threads.
Status Sgemm::multiply(const GemmOperands& operands) {
  const auto threads = static_cast<int>(
      std::clamp<double>(operands.shape.flops() / min_flops_per_thread, 1, team_.size()));
  const ProductView given = product_of(operands);
  const ProductView flat = with_larger_input_as_b(given);
  const Index few = flat.a.rows;
  const Index depth = flat.a.columns;
  if (flat.b.transposed) {
    if (suits_dots(flat.a, kernel_)) return multiply_dots(flat, threads);
    // As A, the larger input is read in place. That is worth writing C transposed if C is small.
    if (few <= blocks_.columns && depth >= 8 * few) return multiply_blocks(flipped(flat), threads);
  } else if (few <= max_stream_rows && flat.b.columns >= kernel_.columns) {
    return multiply_streams(flat, threads);
  }
  if (suits_panels(given, kernel_)) return multiply_panels(given, threads);
  return multiply_blocks(given, threads);
}

Status Sgemm::multiply_dots(ProductView product, int threads) {
  const bool in_quads = product.a.rows > kernel_.rows;
  const Index scratch = in_quads ? quad_scratch_floats : 0;
  const Index copy_of_a = product.a.transposed ? product.a.rows * product.a.columns : 0;
  if (Status reserved = reserve(threads * scratch + copy_of_a); !reserved) return reserved;
  float* const workspace = workspace_.span().data();
  if (product.a.transposed) product.a = untransposed(product.a, workspace + threads * scratch);
  const Split shares(product.c.columns, 8, threads);
  run(threads, [&](int member) {
    if (shares[member].size == 0) return;
    const ProductView share = cut(product, {0, product.c.rows}, shares[member]);
    in_quads ? kernel_.multiply_quads(share, workspace + member * scratch)
             : kernel_.multiply_dots(share);
  });
  return Done{};
}

Status Sgemm::multiply_streams(const ProductView& product, int threads) {
  // No share may be narrower than a tile, so the last also takes what is left over.
  const Index tiles = product.c.columns / kernel_.columns;
  threads = static_cast<int>(std::min<Index>(threads, tiles));
  const Split shares(tiles * kernel_.columns, kernel_.columns, threads);
  if (Status reserved = reserve(threads * stream_scratch_floats); !reserved) return reserved;
  run(threads, [&](int member) {
    Range columns = shares[member];
    if (member == threads - 1) columns.size = product.c.columns - columns.first;
    kernel_.multiply_streams(cut(product, {0, product.c.rows}, columns),
                             workspace_.span().data() + member * stream_scratch_floats);
  });
  return Done{};
}

Status Sgemm::multiply_panels(const ProductView& product, int threads) {
  // A, and a panel before and after packing, take twice the cache of a block of B.
  const Index deepest =
      2 * blocks_.columns * blocks_.depth / (product.c.rows + 2 * kernel_.columns);
  const Split depths = Split::at_most(product.a.columns, run_length, std::max(deepest, run_length));
  const Split shares(product.c.columns, kernel_.lanes, threads);
  const Index floats = whole_pages(depths.largest() * kernel_.columns);
  if (Status reserved = reserve(threads * floats); !reserved) return reserved;
  run(threads, [&](int member) {
    const Range columns = shares[member];
    const Range whole{columns.first, columns.size / kernel_.columns * kernel_.columns};
    const Range rest{whole.first + whole.size, columns.size - whole.size};
    const Range rows{0, product.c.rows};
    for (Index part = 0; part < depths.parts(); ++part) {
      const Range depth = depths[part];
      PackedProduct piece{.a = cut(product.a, rows, depth).start,
                          .a_stride = product.a.stride,
                          .b = workspace_.span().data() + member * floats,
                          .unpacked_b = cut(product.b, depth, whole).start,
                          .b_stride = product.b.stride,
                          .c = cut(product.c, rows, whole),
                          .depth = depth.size,
                          .accumulate = part > 0};
      kernel_.multiply_panels(piece);
      if (rest.size == 0) continue;
      kernel_.pack_b(cut(product.b, depth, rest), piece.b);
      piece.unpacked_b = nullptr;
      piece.c = cut(product.c, rows, rest);
      kernel_.multiply_tiles(piece);
    }
  });
  return Done{};
}

Status Sgemm::multiply_blocks(const ProductView& product, int threads) {
  const Blocks blocks = fit(blocks_, product, kernel_);
  // Either each thread has a job of its own, or all share one.
  const int parts = product.c.rows / threads >= rows_to_work_alone ? threads : 1;
  const Split bands(product.c.rows, kernel_.rows, parts);
  std::deque<BlockedJob> jobs;
  Index floats = 0;
  for (int part = 0; part < parts; ++part) {
    jobs.emplace_back(cut(product, bands[part], {0, product.c.columns}), kernel_, blocks,
                      threads / parts);
    floats = std::max(floats, jobs.back().workspace_floats());
  }
  if (Status reserved = reserve(parts * floats); !reserved) return reserved;
  run(threads, [&](int member) {
    const int part = member % parts;
    jobs[part].work(member / parts, workspace_.span().data() + part * floats);
  });
  return Done{};
}

Status Sgemm::reserve(std::int64_t floats) {
  if (std::ssize(workspace_.span()) >= floats) return Done{};
  const auto larger = FloatBuffer::allocate(floats);
  if (!larger) return larger.error();
  workspace_ = *larger;
  return Done{};
}

void Sgemm::run(int threads, const std::function<void(int)>& work) {
  if (threads == 1) return work(0);
  team_.run([&](int member) {
    if (member < threads) work(member);
  });
}

}  // namespace gpuvet

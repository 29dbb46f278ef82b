#include "kernels/backends/cpu/builtin/blocked_job.h"

#include "kernels/backends/cpu/builtin/thread_team.h"

namespace gpuvet {

using namespace pieces;

BlockedJob::BlockedJob(const ProductView& product, const MicroKernel& kernel, const Blocks& blocks,
                       Index threads)
    : product_(product),
      kernel_(kernel),
      threads_(threads),
      rows_(Split::at_most(product.c.rows, kernel.rows, blocks.rows)),
      columns_(Split::at_most(product.c.columns, kernel.columns, blocks.columns)),
      depth_(Split::at_most(product.a.columns, run_length, blocks.depth)),
      a_is_far_(product.a.rows * product.a.columns > 2 * blocks.columns * blocks.depth) {
  // A copy of A pays only if it is read many times.
  if (product.a.transposed || columns_.parts() > 6) {
    packers_ = threads;
    a_buffers_ = threads > 1 ? 2 : 1;
  }
  share_out();
  steps_done_ = std::vector<std::atomic<Index>>(patches());
}

void BlockedJob::work(Index member, float* workspace) {
  float* const packed_b = workspace + a_buffers_ * a_floats() + member * b_floats();
  const Index tasks_per_step = packers_ + patches();
  const Index tasks = rows_.parts() * depth_.parts() * tasks_per_step;
  for (Index task = next_task_++; task < tasks; task = next_task_++) {
    const Index number = task / tasks_per_step;
    const Index buffer = number % a_buffers_;
    const Step step{number, rows_[number / depth_.parts()], depth_[number % depth_.parts()],
                    workspace + buffer * a_floats()};
    const Index earlier_uses = number / a_buffers_;
    if (const Index part = task % tasks_per_step; part < packers_) {
      wait_for(multiplied_[buffer], earlier_uses * patches());
      pack_a(step, part);
      ++packed_[buffer];
    } else {
      multiply_patch(step, part - packers_, packed_b, packed_[buffer],
                     (earlier_uses + 1) * packers_);
      ++multiplied_[buffer];
    }
  }
}

Index BlockedJob::a_floats() const {
  return packers_ == 0 ? 0 : whole_pages(rows_.largest() * depth_.largest());
}

Index BlockedJob::b_floats() const { return whole_pages(depth_.largest() * columns_.largest()); }

bool BlockedJob::wants_more_patches() const {
  constexpr Index tall_band = 512;
  if (threads_ == 1 || patches() >= 4 * threads_) return false;
  // Spare patches let fast cores take more, which is worth it while bands stay tall.
  return patches() % threads_ != 0 ||
         (patches() == threads_ && rows_.largest() / bands_ >= tall_band);
}

// Makes enough patches to keep every thread busy. Each band packs B again, and each column of
// patches reads packed A again, so the longer side is cut.
void BlockedJob::share_out() {
  const Index n = product_.c.columns;
  while (wants_more_patches()) {
    const Index band_rows = rows_.largest() / bands_;
    const bool can_cut_columns = columns_.parts() < divide_up(n, kernel_.columns);
    if (band_rows > kernel_.rows && (band_rows > columns_.largest() || !can_cut_columns)) {
      ++bands_;
    } else if (can_cut_columns) {
      columns_ = {n, kernel_.columns, columns_.parts() + 1};
    } else {
      break;
    }
  }
}

InputBlock BlockedJob::a_in_place(const Step& step, const Range& rows) const {
  return cut(product_.a, {step.rows.first + rows.first, rows.size}, step.depth);
}

float* BlockedJob::a_packed(const Step& step, const Range& rows) {
  return step.packed_a + rows.first * round_up(step.depth.size, run_length);
}

void BlockedJob::pack_a(const Step& step, Index part) const {
  const Range rows = Split(step.rows.size, kernel_.rows, packers_)[part];
  if (rows.size != 0) kernel_.pack_a(a_in_place(step, rows), a_packed(step, rows));
}

void BlockedJob::multiply_patch(const Step& step, Index patch, float* packed_b,
                                const std::atomic<Index>& packed, Index packed_goal) {
  const Range rows = Split(step.rows.size, kernel_.rows, bands_)[patch % bands_];
  const Range columns = columns_[patch / bands_];
  const InputBlock b = cut(product_.b, step.depth, columns);
  // Where it can be, the copying of B is hidden behind the multiplying.
  const bool can_fuse = !b.transposed && !product_.c.transposed && rows.size >= kernel_.rows;
  const Index fused = can_fuse ? columns.size / kernel_.columns * kernel_.columns : 0;
  if (fused < columns.size)
    kernel_.pack_b(cut(b, {0, b.rows}, {fused, b.columns - fused}), packed_b + fused * b.rows);
  wait_for(packed, packed_goal);
  wait_for(steps_done_[patch], step.number);
  if (rows.size != 0) {
    kernel_.multiply_tiles(
        {.a = packers_ == 0 ? a_in_place(step, rows).start : a_packed(step, rows),
         .a_stride = packers_ == 0 ? product_.a.stride : 0,
         .a_is_far = a_is_far_,
         .b = packed_b,
         .unpacked_b = fused > 0 ? b.start : nullptr,
         .b_stride = b.stride,
         .c = cut(product_.c, {step.rows.first + rows.first, rows.size}, columns),
         .depth = step.depth.size,
         .accumulate = step.depth.first > 0});
  }
  ++steps_done_[patch];
}

}  // namespace gpuvet

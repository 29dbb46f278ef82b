#include "kernels/workloads/memory/churn.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/facts/memory_figures.h"
#include "kernels/common/host_clock.h"
#include "kernels/common/random.h"

namespace gpuvet {
namespace {

using Call = AllocationTrace::Call;
using Figures = std::vector<Figure>;

double percentile(std::vector<double>& values, std::size_t percent) {
  std::ranges::sort(values);
  return values[(values.size() * percent + 99) / 100 - 1];
}

class Churn final : public Operation {
 public:
  Churn(std::unique_ptr<Allocator> allocator, AllocationTrace trace)
      : allocator_(std::move(allocator)),
        trace_(std::move(trace)),
        addresses_(trace_.block_bytes.size()),
        live_(trace_.block_bytes.size()),
        taken_at_start_(allocator_->taken_bytes()) {}
  Churn(const Churn&) = delete;
  Churn& operator=(const Churn&) = delete;
  ~Churn() override { abandon(); }

  Status load(Inputs, std::uint64_t seed) override {
    seed_ = seed;
    std::ranges::fill(addresses_, nullptr);
    return Done{};
  }

  Result<double> run(int repeats) override {
    return time_on_host(repeats, [this] {
      for (const Call call : trace_.calls) {
        if (Status made = make(call); !made) return made;
      }
      return allocator_->wait();
    });
  }

  // The timed replay touches no memory, so its addresses are checked, and then one with patterns.
  Verification verify() override {
    if (const auto overlap = check_addresses()) return overlap;
    return replay_with_patterns(trace_.calls.size());
  }

  Result<Figures> figures() override {
    Figures all;
    if (const Status added = add_latencies(all); !added) return added.error();
    const Status added = add_fragmentation(all);
    abandon();
    if (!added) return added.error();
    auto own = allocator_->own_figures();
    if (!own) return own.error();
    append(all, *std::move(own));
    return all;
  }

 private:
  Region region(std::size_t block) const { return {addresses_[block], trace_.block_bytes[block]}; }
  std::uint64_t seed_of(std::size_t block) const { return RandomBits(seed_ + block).next(); }

  Status make(Call call) {
    if (call.frees) {
      live_[call.block] = 0;
      return allocator_->release(addresses_[call.block]);
    }
    const std::size_t bytes = trace_.block_bytes[call.block];
    const auto address = allocator_->allocate(bytes);
    if (!address) return address.error();
    if (*address == nullptr) return Error{"out of memory for a block of " + text::bytes(bytes)};
    addresses_[call.block] = *address;
    live_[call.block] = bytes;
    return Done{};
  }

  // Frees what a replay that was cut short has left.
  void abandon() {
    for (std::size_t block = 0; block < live_.size(); ++block) {
      if (live_[block] != 0) static_cast<void>(make({block, true}));
    }
    static_cast<void>(allocator_->wait());
  }

  std::optional<Mismatch> check_addresses() const {
    std::map<std::uintptr_t, std::uintptr_t> starts_by_end;
    for (const Call call : trace_.calls) {
      const auto start = reinterpret_cast<std::uintptr_t>(addresses_[call.block]);
      const std::uintptr_t end = start + trace_.block_bytes[call.block];
      if (call.frees) {
        starts_by_end.erase(end);
        continue;
      }
      if (start == 0) return Mismatch{.detail = fmt::format("block {} was never made", call.block)};
      const auto next = starts_by_end.upper_bound(start);
      if (next != starts_by_end.end() && next->second < end) {
        return Mismatch{.detail = fmt::format("block {} at {:#x} overlaps a live one at {:#x}",
                                              call.block, start, next->second)};
      }
      starts_by_end.emplace(end, start);
    }
    return std::nullopt;
  }

  // Each block is written when it is made, and read back just before it is freed.
  Verification replay_with_patterns(std::size_t calls) {
    for (const Call call : std::span(trace_.calls).first(calls)) {
      if (call.frees) {
        Verification read = allocator_->check(region(call.block), seed_of(call.block));
        if (read && *read) (*read)->detail.insert(0, fmt::format("in block {}, ", call.block));
        if (!read || *read) {
          abandon();
          return read;
        }
      }
      Status status = make(call);
      if (status && !call.frees)
        status = allocator_->write(region(call.block), seed_of(call.block));
      if (!status) return status.error();
    }
    if (const Status done = allocator_->wait(); !done) return done.error();
    return std::optional<Mismatch>();
  }

  Status add_latencies(Figures& figures) {
    constexpr std::size_t enough_calls = 2000;
    constexpr double most_seconds = 0.15;
    std::vector<double> allocations;
    std::vector<double> frees;
    const HostClock whole;
    do {
      for (const Call call : trace_.calls) {
        const HostClock watch;
        const Status made = make(call);
        const double microseconds = 1e6 * watch.seconds();
        if (!made) return made.error();
        (call.frees ? frees : allocations).push_back(microseconds);
      }
      if (Status done = allocator_->wait(); !done) return done;
    } while (allocations.size() < enough_calls && whole.seconds() < most_seconds);
    append(figures, {{"allocate p50", percentile(allocations, 50), "us"},
                     {"allocate p99", percentile(allocations, 99), "us"},
                     {"allocate max", percentile(allocations, 100), "us"},
                     {"free p50", percentile(frees, 50), "us"},
                     {"free p99", percentile(frees, 99), "us"},
                     {"timed singly", static_cast<double>(allocations.size()), "blocks"}});
    return Done{};
  }

  // Leaves the last gradients live.
  Status add_fragmentation(Figures& figures) {
    const Verification replayed = replay_with_patterns(trace_.training_calls);
    if (!replayed) return replayed.error();
    if (*replayed) return Error{(*replayed)->detail};
    if (Status trimmed = allocator_->trim(); !trimmed) return trimmed;

    std::uint64_t live = 0;
    for (const std::size_t bytes : live_) live += bytes;
    // Less than that means that the system's count misses this memory, or that others freed some.
    if (const std::uint64_t taken = allocator_->taken_bytes(); taken >= taken_at_start_ + live) {
      const auto held = static_cast<double>(taken - taken_at_start_);
      figures.push_back({"fragmentation", 100 * (1 - static_cast<double>(live) / held), "%"});
    }
    const std::uint64_t tried = (allowed_at_start_ - live) / mebibyte * mebibyte;
    const auto largest = largest_block(tried);
    if (!largest) return largest.error();
    figures.push_back(size_figure(memory_figure::largest_block, *largest));
    figures.push_back(size_figure(memory_figure::largest_tried, tried));
    return Done{};
  }

  // To within a 64th of `most`.
  Result<std::uint64_t> largest_block(std::uint64_t most) {
    std::uint64_t granted = 0;
    std::uint64_t refused = most;
    for (std::uint64_t bytes = most; refused - granted > most / 64 + 1;
         bytes = (granted + refused) / 2) {
      const auto block = allocator_->allocate(bytes);
      if (!block) return block.error();
      (*block == nullptr ? refused : granted) = bytes;
      Status status = *block == nullptr ? Done{} : allocator_->release(*block);
      if (status) status = allocator_->trim();
      if (!status) return status.error();
    }
    return granted;
  }

  std::unique_ptr<Allocator> allocator_;
  AllocationTrace trace_;
  std::vector<std::byte*> addresses_;  // Of each block, also after it is freed.
  std::vector<std::size_t> live_;      // Its bytes, or zero once it is freed.
  std::uint64_t taken_at_start_;
  std::uint64_t allowed_at_start_ = std::max(allocator_->allowed_bytes(), trace_.peak_bytes);
  std::uint64_t seed_ = 0;
};

}  // namespace

Prepared churn(std::unique_ptr<Allocator> allocator, AllocationTrace trace) {
  if (const std::uint64_t allowed = allocator->allowed_bytes(); trace.peak_bytes > allowed) {
    return skipped_for_memory(trace.peak_bytes, allowed, "memory");
  }
  return {.operation = std::make_unique<Churn>(std::move(allocator), std::move(trace))};
}

}  // namespace gpuvet

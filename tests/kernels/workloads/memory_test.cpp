#include <gmock/gmock.h>

#include <cstring>
#include <limits>
#include <map>
#include <set>

#include "core/facts/memory_figures.h"
#include "kernels/suite.h"
#include "kernels/workloads/memory/churn.h"
#include "kernels/workloads/memory/copy.h"
#include "tests/kernels/memory_checks.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void put_nan(std::byte* at) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  std::memcpy(at, &nan, sizeof nan);
}

TEST(Pattern, AnyFlippedBitOrNanIsFoundAndLocated) {
  std::vector<std::byte> bytes(96);
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    write_pattern(bytes, bit);
    ASSERT_FALSE(check_pattern(bytes, bit));
    const std::string place = "at byte " + std::to_string(bit / 64 * 8) + " is";
    bytes[bit / 8] ^= std::byte{1} << bit % 8;
    ASSERT_THAT(check_pattern(bytes, bit).value().detail, HasSubstr(place));
    put_nan(&bytes[bit / 32 * 4]);
    ASSERT_THAT(check_pattern(bytes, bit).value().detail, HasSubstr(place));
  }
}

TEST(Pattern, NoWordRepeatsAndAnotherSeedDiffersInEach) {
  std::vector<std::uint64_t> words(4096);
  write_pattern(std::as_writable_bytes(std::span(words)), 7, 10);
  EXPECT_EQ(std::set(words.begin(), words.end()).size(), words.size());
  for (std::size_t at = 0; at < words.size(); ++at) {
    ASSERT_EQ(words[at], pattern_word(7, 10 + at));
    ASSERT_NE(words[at], pattern_word(8, 10 + at));
  }
}

TEST(HostCopy, IsRightForManySeedsAndTeamsAndWrongIfItDidNotRun) {
  for (const int threads : {1, 2, 3, 7}) {
    const auto copy = *host_copy(std::size_t{64} * 1001, std::make_shared<ThreadTeam>(threads));
    for (int seed = 0; seed < 20; ++seed) ASSERT_EQ(complaint_of(*copy, seed), "");
    EXPECT_THAT(complaint_of(*copy, 19, false), HasSubstr("mismatch"));
  }
}

TEST(HostCopy, OneCorruptedByteOrNanInAnySliceFails) {
  constexpr std::size_t bytes = std::size_t{64} * 1001;
  const auto team = std::make_shared<ThreadTeam>(3);
  const CopyEnd to = *pageable_end(bytes, team);
  const auto copy = host_copy(*pageable_end(bytes, team), to, team);
  for (const std::size_t at : {std::size_t{0}, bytes / 2, bytes - 8}) {
    ASSERT_EQ(complaint_of(*copy), "");
    to.region[at] ^= std::byte{1};
    EXPECT_THAT(copy->verify()->value().detail, HasSubstr("at byte " + std::to_string(at) + " "));
    ASSERT_EQ(complaint_of(*copy), "");
    put_nan(&to.region[at]);
    EXPECT_TRUE(*copy->verify());
  }
}

TEST(TrainingTrace, FreesEachBlockOnceAndMixesSizes) {
  const AllocationTrace trace = training_trace(2, 16);
  std::set<std::size_t> live;
  std::uint64_t bytes = 0;
  std::uint64_t peak = 0;
  for (const auto [block, frees] : trace.calls) {
    ASSERT_TRUE(frees ? live.erase(block) == 1 : live.insert(block).second);
    bytes = frees ? bytes - trace.block_bytes[block] : bytes + trace.block_bytes[block];
    peak = std::max(peak, bytes);
  }
  EXPECT_TRUE(live.empty());
  EXPECT_EQ(trace.peak_bytes, peak);
  EXPECT_EQ(trace.calls.size() - trace.training_calls, 16U);
  EXPECT_LE(std::ranges::min(trace.block_bytes), 1024U);
  EXPECT_GE(std::ranges::max(trace.block_bytes), 8 * mebibyte);
}

enum class Flaw { none, wrong_byte, nan, overlap, small_blocks_only, no_large_block };

// malloc, with one flaw. It claims to hold four times what is live.
class FlawedAllocator final : public MallocAllocator {
 public:
  explicit FlawedAllocator(Flaw flaw) : MallocAllocator(256 * mebibyte), flaw_(flaw) {}
  FlawedAllocator(const FlawedAllocator&) = delete;
  FlawedAllocator& operator=(const FlawedAllocator&) = delete;
  ~FlawedAllocator() override { EXPECT_TRUE(live_.empty()); }

  Result<std::byte*> allocate(std::size_t bytes) override {
    const std::size_t most = flaw_ == Flaw::small_blocks_only ? mebibyte : 64 * mebibyte;
    if (flaw_ >= Flaw::small_blocks_only && bytes > most) return static_cast<std::byte*>(nullptr);
    if (flaw_ == Flaw::overlap) return &one_place_;
    std::byte* block = *MallocAllocator::allocate(bytes);
    live_[block] = bytes;
    return block;
  }

  Status release(std::byte* block) override {
    return live_.erase(block) == 1 ? MallocAllocator::release(block) : Done{};
  }

  Status write(Region region, std::uint64_t seed) override {
    write_pattern(region, seed);
    if (++writes_ != 10) return Done{};
    if (flaw_ == Flaw::wrong_byte) region.back() ^= std::byte{4};
    if (flaw_ == Flaw::nan) put_nan(region.data());
    return Done{};
  }

  std::uint64_t taken_bytes() const override {
    std::uint64_t live = 0;
    for (const auto& [block, bytes] : live_) live += bytes;
    return 1000 + 4 * live;
  }

 private:
  Flaw flaw_;
  std::map<std::byte*, std::size_t> live_;
  std::byte one_place_{};
  int writes_ = 0;
};

std::unique_ptr<Operation> churn_with(Flaw flaw) {
  return churn(std::make_unique<FlawedAllocator>(flaw), training_trace(1, 8)).operation;
}

TEST(Churn, IsRightForManySeedsAndWrongIfItDidNotRun) {
  const auto operation = churn_with(Flaw::none);
  for (int seed = 0; seed < 20; ++seed) ASSERT_EQ(complaint_of(*operation, seed), "");
  EXPECT_THAT(complaint_of(*operation, 1, false), HasSubstr("never made"));
}

TEST(Churn, OneWrongByteANanOrAnOverlapFails) {
  EXPECT_THAT(complaint_of(*churn_with(Flaw::wrong_byte)), HasSubstr("mismatch: in block 9, the"));
  EXPECT_THAT(complaint_of(*churn_with(Flaw::nan)), HasSubstr("7fc00000, and should be"));
  EXPECT_THAT(complaint_of(*churn_with(Flaw::overlap)), HasSubstr("overlaps a live one"));
}

TEST(Churn, ARefusalIsAnErrorAndLeaksNothing) {
  EXPECT_THAT(complaint_of(*churn_with(Flaw::small_blocks_only)), HasSubstr("out of memory for"));
}

TEST(Churn, FiguresGiveLatencyFragmentationAndTheLargestBlock) {
  const auto figures = *churn_with(Flaw::none)->figures();
  EXPECT_LE(figure_in(figures, "allocate p50"), figure_in(figures, "allocate p99"));
  EXPECT_LE(figure_in(figures, "allocate p99"), figure_in(figures, "allocate max"));
  EXPECT_GE(figure_in(figures, "timed singly"), 24);
  EXPECT_EQ(figure_in(figures, "fragmentation"), 75);
  EXPECT_LT(figure_in(figures, memory_figure::largest_tried), 256);
  EXPECT_EQ(figure_in(figures, memory_figure::largest_block),
            figure_in(figures, memory_figure::largest_tried));

  const auto limited = *churn_with(Flaw::no_large_block)->figures();
  EXPECT_NEAR(figure_in(limited, memory_figure::largest_block), 62, 2);
}

std::vector<std::string> variants_of(const Suite& suite, int backend, Breadth breadth) {
  std::vector<std::string> variants;
  for (const Task& task : suite.tasks({suite.backends[backend], breadth, {}, 1, {1, 2}})) {
    variants.push_back(task.variant);
  }
  return variants;
}

TEST(AllocSuite, MallocRunsWithinTheMemoryAllowed) {
  const Suite& suite = alloc_suite();
  const Task task = suite.tasks({suite.backends[0]}).at(0);
  const std::uint64_t needed = suite.work_of(task).bytes;
  const Engine engine = *suite.backends[0].open({.host_bytes = needed});
  EXPECT_EQ(complaint_of(*engine.prepare(task)->operation), "");
  EXPECT_THAT(suite.backends[0].open({.host_bytes = needed - 1})->prepare(task)->skip_reason,
              HasSubstr("may be used"));
  EXPECT_THAT(variants_of(suite, 1, Breadth::overview), ElementsAre("device", "pool", "pinned"));
}

TEST(BandwidthSuite, PlainCopiesShareAVariantAndOnlyTheyHaveTraffic) {
  const Suite& suite = bandwidth_suite();
  EXPECT_THAT(variants_of(suite, 0, Breadth::full), ElementsAre("copy"));
  EXPECT_THAT(variants_of(suite, 1, Breadth::headline), ElementsAre("copy"));
  EXPECT_EQ(variants_of(suite, 1, Breadth::overview).back(), "direct to GPU 1");
  EXPECT_EQ(variants_of(suite, 1, Breadth::full).back(), "direct to GPU 2");
  for (const Task& task : suite.tasks({suite.backends[1], Breadth::full, {}, 1, {1}})) {
    const Work work = suite.work_of(task);
    const double passes = task.variant == "copy" ? 2 : 1;
    EXPECT_EQ(work.amount, passes * static_cast<double>(task.sizes[0]) / 1e9);
    EXPECT_EQ(work.traffic != 0, task.variant == "copy");
  }
}

}  // namespace
}  // namespace gpuvet

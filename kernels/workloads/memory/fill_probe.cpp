#include "kernels/workloads/memory/fill_probe.h"

#include <algorithm>
#include <bit>

#include "core/facts/memory_figures.h"
#include "kernels/common/random.h"
#include "kernels/workloads/memory/allocator.h"

namespace gpuvet::cuda {
namespace {

constexpr std::uint64_t min_block_bytes = 16 * mebibyte;  // Below it, the launch would count.
constexpr std::uint64_t max_block_bytes = 256 * mebibyte;
constexpr double fastest_bus_gbps = 64;  // PCIe 5 with 16 lanes.
constexpr int second_looks = 3;

struct Block {
  DeviceBuffer buffer;
  Region region;
  std::uint64_t seed;
  double gbps = 0;
};

double fastest_of(const std::vector<Block>& blocks) {
  return std::ranges::max_element(blocks, {}, &Block::gbps)->gbps;
}

bool at_bus_speed(const Block& block, double fastest) {
  return block.gbps < std::min(fastest / 4, fastest_bus_gbps);
}

Status time_block(const BasicKernels& gpu, Block& block) {
  const auto took = gpu.time_reading(block.region, block.seed);
  if (!took) return took.error();
  const auto bytes = static_cast<double>(block.region.size());
  if (*took > 0) block.gbps = std::max(block.gbps, bytes / *took / 1e9);
  return Done{};
}

// Another program may have held up a reading, so a slow block is read again, and keeps its best.
Status time_blocks(const BasicKernels& gpu, std::vector<Block>& blocks) {
  for (int look = 0; look <= second_looks; ++look) {
    const double fastest = fastest_of(blocks);
    for (Block& block : blocks) {
      if (look > 0 && !at_bus_speed(block, fastest)) continue;
      if (Status timed = time_block(gpu, block); !timed) return timed;
    }
  }
  return Done{};
}

Result<std::vector<Block>> fill_blocks(const BasicKernels& gpu, std::uint64_t limit) {
  const std::uint64_t bytes =
      std::clamp(std::bit_floor(limit / 16), min_block_bytes, max_block_bytes);
  RandomBits seeds(1);
  std::vector<Block> blocks;
  while ((blocks.size() + 1) * bytes <= limit) {
    auto buffer = gpu.context().allocate(bytes);
    if (!buffer) break;
    const Region region(buffer->get(), bytes);
    blocks.push_back({*std::move(buffer), region, seeds.next()});
    if (const Status filled = gpu.fill(region, blocks.back().seed); !filled) return filled.error();
  }
  return blocks;
}

}  // namespace

FillLimit fill_limit(const Context& context, const BackendRequest& request) {
  const std::uint64_t free = context.free_bytes();
  if (request.memory_share < 1 || context.attribute(attribute_integrated) != 0) {
    const std::uint64_t allowed = std::min(free, allowed_bytes(context, request));
    return {allowed, free - allowed};
  }
  // What spills lands in host memory.
  return {
      std::min(context.gpu().memory_bytes + max_block_bytes, free + allowed_host_bytes(request)),
      0};
}

Result<std::vector<Figure>> probe_fill(const BasicKernels& gpu, const BackendRequest& request) {
  namespace name = memory_figure;
  // The timer takes its own memory at first use, which must not be when the GPU is full.
  const auto ready = gpu.session().time(1, 0, []() -> Status { return Done{}; });
  if (!ready) return ready.error();

  const FillLimit limit = fill_limit(gpu.context(), request);
  auto blocks = fill_blocks(gpu, limit.bytes);
  if (!blocks) return blocks.error();
  const std::uint64_t each = blocks->empty() ? 0 : blocks->front().region.size();
  const std::uint64_t filled = each * blocks->size();
  std::vector figures{size_figure(name::filled, filled),
                      size_figure(name::untried, limit.untried_bytes)};
  if (blocks->empty()) return figures;

  // All are written before any is read, so that two blocks which share memory show.
  std::uint64_t wrong = 0;
  for (const Block& block : *blocks) {
    const Verification read = gpu.check(block.region, block.seed);
    if (!read) return read.error();
    if (*read) ++wrong;
  }
  if (const Status timed = time_blocks(gpu, *blocks); !timed) return timed.error();
  const double fastest = fastest_of(*blocks);
  const std::uint64_t slow =
      std::ranges::count_if(*blocks, [&](const Block& one) { return at_bus_speed(one, fastest); });

  figures.push_back({name::fastest_read, fastest, "GB/s"});
  figures.push_back(
      {name::slowest_read, std::ranges::min_element(*blocks, {}, &Block::gbps)->gbps, "GB/s"});
  if (slow > 0) figures.push_back(size_figure(name::slow, slow * each));
  if (wrong > 0) figures.push_back({name::wrong_blocks, static_cast<double>(wrong), "blocks"});
  if (const std::uint64_t card = gpu.context().gpu().memory_bytes; filled > card) {
    figures.push_back(size_figure(name::beyond_card, filled - card));
  }
  return figures;
}

}  // namespace gpuvet::cuda

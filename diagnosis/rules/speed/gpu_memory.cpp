#include <algorithm>
#include <cstdint>

#include "core/facts/memory_figures.h"
#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

using namespace memory_figure;

class MemoryRow {
 public:
  explicit MemoryRow(const Measurement& row) : row_(row) {}

  const Figure* find(const char* name) const { return find_by(row_.figures, &Figure::name, name); }
  double value(const char* name) const { return find(name) == nullptr ? 0 : find(name)->value; }
  // A record may hold any number.
  std::string size(const char* name) const {
    return text::bytes(static_cast<std::uint64_t>(std::clamp(value(name), 0.0, 1e12) * (1 << 20)));
  }
  std::string gpu() const { return "GPU " + std::to_string(row_.device_index.value_or(0)); }

 private:
  const Measurement& row_;
};

std::optional<Claim> spilling(const MemoryRow& row, Os os) {
  Lines lines;
  if (row.value(slow) > 0) {
    lines.push_back(
        say("video-memory-spilled.slow", {{"slow", row.size(slow)},
                                          {"filled", row.size(filled)},
                                          {"slowest", with_decimals(row.value(slowest_read), 1)},
                                          {"fastest", with_decimals(row.value(fastest_read))}}));
  }
  const bool is_certain = row.value(beyond_card) > 0;
  if (is_certain)
    lines.push_back(say("video-memory-spilled.granted",
                        {{"filled", row.size(filled)}, {"beyond", row.size(beyond_card)}}));
  if (lines.empty()) return std::nullopt;
  lines.push_back(say("video-memory-spilled.effect"));
  const Words make_room = say("video-memory-spilled.fix");
  return Claim{.code = Code::video_memory_spilled,
               .summary = is_certain
                              ? say("video-memory-spilled.summary", {{"gpu", row.gpu()}})
                              : say("video-memory-spilled.summary-likely", {{"gpu", row.gpu()}}),
               .evidence = lines,
               .remedy = os == Os::windows
                             ? say("video-memory-spilled.fix-windows", {{"make_room", make_room}})
                             : make_room};
}

std::optional<Claim> wrong_read_back(const MemoryRow& row) {
  if (row.value(wrong_blocks) <= 0) return std::nullopt;
  return Claim{.code = Code::gpu_memory_faulty,
               .summary = say("gpu-memory-faulty.summary", {{"gpu", row.gpu()}}),
               .evidence = {say("gpu-memory-faulty.found",
                                {{"count", with_decimals(row.value(wrong_blocks))},
                                 {"filled", row.size(filled)}})},
               .remedy = say("gpu-memory-faulty.fix")};
}

// Memory that is refused even in small blocks is not fragmented, but taken.
std::optional<Claim> fragmentation(const MemoryRow& row) {
  const double in_pieces = std::min(row.value(largest_tried), row.value(filled));
  if (row.find(largest_block) == nullptr || row.value(largest_block) >= in_pieces / 2)
    return std::nullopt;
  return Claim{
      .code = Code::gpu_memory_fragmented,
      .summary = say("gpu-memory-fragmented.summary", {{"gpu", row.gpu()}}),
      .evidence = {say("gpu-memory-fragmented.found",
                       {{"largest", row.size(largest_block)}, {"filled", row.size(filled)}}),
                   say("gpu-memory-fragmented.effect")},
      .remedy = say("gpu-memory-fragmented.fix")};
}

// Every cuBLAS fails on a GPU that is full. It matters if that took less than the user allowed, or
// if much was said to be free.
std::optional<Claim> cublas_room(const MemoryRow& row) {
  constexpr double ample_mebibytes = 512;
  const Figure* failure = row.find(failure_status);
  if (failure == nullptr) return std::nullopt;
  const bool early = row.value(untried) > 0 || row.value(fails_with) >= ample_mebibytes;
  const Words status = failure->unit.empty() ? say("cublas-short-of-memory.status",
                                                   {{"number", with_decimals(failure->value)}})
                                             : failure->unit;
  return Claim{
      .code = Code::cublas_short_of_memory,
      .summary = say("cublas-short-of-memory.summary",
                     {{"status", status}, {"gpu", row.gpu()}, {"free", row.size(fails_with)}}),
      .evidence = {say("cublas-short-of-memory.found", {{"free", row.size(works_with)}}),
                   say("cublas-short-of-memory.effect")},
      .remedy = say("cublas-short-of-memory.fix"),
      .severity = early ? Severity::warning : Severity::note};
}

}  // namespace

// What the figures of the allocator rows show of each GPU's memory.
Claims gpu_memory(const Situation& situation) {
  if (!situation.gpu_expected) return {};
  Claims claims;
  for (const Measurement& measurement : situation.facts.measurements) {
    if (measurement.workload != Workload::alloc || measurement.device != Device::gpu) continue;
    const MemoryRow row(measurement);
    for (auto claim : {wrong_read_back(row), spilling(row, situation.machine.os),
                       fragmentation(row), cublas_room(row)}) {
      if (!claim) continue;
      claim->subject = {Subject::Kind::gpu, std::to_string(measurement.device_index.value_or(0))};
      claims.push_back(*std::move(claim));
    }
  }
  return claims;
}

}  // namespace gpuvet::rules

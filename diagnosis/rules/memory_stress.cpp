#include "diagnosis/rules/memory_stress.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/facts/memory_figures.h"

namespace gpuvet {
namespace {

class MemoryRow {
 public:
  explicit MemoryRow(const Measurement& row) : row_(row) {}

  const Figure* find(const char* name) const { return find_by(row_.figures, &Figure::name, name); }
  double value(const char* name) const { return find(name) == nullptr ? 0 : find(name)->value; }
  // A record may hold any number.
  std::string size(const char* name) const {
    return text::bytes(static_cast<std::uint64_t>(std::clamp(value(name), 0.0, 1e12) * (1 << 20)));
  }
  std::string gpu() const { return fmt::format("GPU {}", row_.device_index.value_or(0)); }

 private:
  const Measurement& row_;
};

std::string fix_for_spilling(const Record& record) {
  std::string make_room = "close what else holds video memory, or use a smaller batch";
  if (!record.machine || record.machine->os != Os::windows) return make_room;
  return make_room +
         "; to get an out-of-memory error instead, set \"CUDA - Sysmem Fallback Policy\" to "
         "\"Prefer No Sysmem Fallback\" in the NVIDIA Control Panel";
}

Findings judge_spilling(const MemoryRow& row, const Record& record) {
  using namespace memory_figure;
  text::Strings evidence;
  if (row.value(slow) > 0) {
    evidence.push_back(fmt::format(
        "found: {} of the {} filled are read at bus speed, down to {:.1f} GB/s; the fastest block "
        "gives {:.0f} GB/s",
        row.size(slow), row.size(filled), row.value(slowest_read), row.value(fastest_read)));
  }
  if (row.value(beyond_card) > 0) {
    evidence.push_back(
        fmt::format("found: the driver granted {}, which is {} more than the card has",
                    row.size(filled), row.size(beyond_card)));
  }
  if (evidence.empty()) return {};
  evidence.emplace_back("effect: a job that needs that much memory does not fail, but slows down");
  return {{.id = "video-memory-spilled",
           .severity = Severity::warning,
           .summary = fmt::format("{}'s memory {} into system memory", row.gpu(),
                                  row.value(beyond_card) > 0 ? "spills" : "seems to spill"),
           .evidence = evidence,
           .fix = fix_for_spilling(record)}};
}

Findings judge_read_back(const MemoryRow& row) {
  using namespace memory_figure;
  if (row.value(wrong_blocks) <= 0) return {};
  return {{.id = "gpu-memory-faulty",
           .summary = row.gpu() + "'s memory does not hold what was written to it",
           .evidence = {fmt::format("found: a wrong word in {:.0f} of the blocks that filled {}",
                                    row.value(wrong_blocks), row.size(filled))},
           .fix = "undo any overclock of the memory, restart and run gpuvet again; if it persists, "
                  "suspect the card"}};
}

// Memory that is refused even in small blocks is not fragmented, but taken.
Findings judge_fragmentation(const MemoryRow& row) {
  using namespace memory_figure;
  const double in_pieces = std::min(row.value(largest_tried), row.value(filled));
  if (row.find(largest_block) == nullptr || row.value(largest_block) >= in_pieces / 2) return {};
  return {{.id = "gpu-memory-fragmented",
           .severity = Severity::warning,
           .summary = row.gpu() + " grants its free memory only in pieces",
           .evidence = {fmt::format("found: the largest block is {}, though smaller ones fill {}",
                                    row.size(largest_block), row.size(filled)),
                        "effect: a large tensor can run out of memory while enough is free"},
           .fix = "end the other programs that nvidia-smi lists, or restart; with PyTorch, try "
                  "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"}};
}

// Every cuBLAS fails on a GPU that is full. It matters if that took less than the user allowed, or
// if much was said to be free.
Findings judge_cublas_room(const MemoryRow& row) {
  using namespace memory_figure;
  constexpr double ample_mebibytes = 512;
  const Figure* status = row.find(failure_status);
  if (status == nullptr) return {};
  const bool early = row.value(untried) > 0 || row.value(fails_with) >= ample_mebibytes;
  const std::string named =
      status->unit.empty() ? fmt::format("status {:.0f}", status->value) : status->unit;
  return {{.id = "cublas-short-of-memory",
           .severity = early ? Severity::warning : Severity::note,
           .summary = fmt::format("cuBLAS fails with {} when {} has {} free", named, row.gpu(),
                                  row.size(fails_with)),
           .evidence = {fmt::format("found: it works with {} free", row.size(works_with)),
                        "effect: that error in a job means too little GPU memory, and no broken "
                        "installation"},
           .fix = "end the other programs that nvidia-smi lists, and keep the framework from "
                  "taking all memory at its start, as with FLAGS_allocator_strategy=auto_growth "
                  "in Paddle or TF_FORCE_GPU_ALLOW_GROWTH=true in TensorFlow"}};
}

}  // namespace

Findings judge_memory(const Record& record) {
  Findings findings;
  for (const Measurement& measurement : record.measurements) {
    if (measurement.workload != Workload::alloc || measurement.device != Device::gpu) continue;
    const MemoryRow row(measurement);
    append(findings, judge_read_back(row));
    append(findings, judge_spilling(row, record));
    append(findings, judge_fragmentation(row));
    append(findings, judge_cublas_room(row));
  }
  return findings;
}

}  // namespace gpuvet

#include "probes/binary/fatbin.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "core/facts/architecture.h"
#include "probes/binary/byte_view.h"
#include "probes/binary/sections.h"

// NVIDIA does not publish these layouts. The tests hold them against nvcc's and cuobjdump's output.
namespace gpuvet {
namespace {

struct FatbinHeader {
  u32 magic;
  u16 version;
  u16 header_size;
  u64 size;  // Of the entries that follow.
};

struct EntryHeader {
  u16 kind;
  u16 version;
  u32 header_size;
  u64 size;  // Of the code that follows, as it is stored.
  std::array<u32, 2> unused;
  u16 code_minor;
  u16 code_major;
  u32 architecture;
  std::array<u32, 2> name;
  u64 flags;
};

constexpr u32 fatbin_magic = 0xba55ed50;
constexpr u16 ptx_kind = 1;
constexpr u16 cubin_kind = 2;
constexpr u64 model_flag = 0x100000;
constexpr u64 family_flag = 0x200000;

// Far above any real file: cuBLASLt has 6,000 entries in 60 groups.
constexpr u64 most_steps = 1'000'000;
constexpr std::size_t most_groups = 1024;
constexpr std::size_t most_entries_in_a_fatbin = 256;

struct Targets {
  std::set<Architecture> cubins;
  std::set<Architecture> ptx;
  std::pair<int, int> ptx_version;
  bool operator<(const Targets& other) const {
    return std::tie(cubins, ptx, ptx_version) <
           std::tie(other.cubins, other.ptx, other.ptx_version);
  }
};

std::vector<std::string> names_of(const std::set<Architecture>& all, std::string_view prefix) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Architecture& one : all) names.push_back(one.name(prefix));
  return names;
}

// Other kinds, such as intermediate code for nvJitLink, are nothing that the driver runs.
void add_entry(const EntryHeader& entry, Targets& targets) {
  Architecture architecture{static_cast<int>(entry.architecture)};
  if ((entry.flags & model_flag) != 0) architecture.suffix = 'a';
  if ((entry.flags & family_flag) != 0) architecture.suffix = 'f';
  if (entry.kind == cubin_kind) targets.cubins.insert(architecture);
  if (entry.kind != ptx_kind) return;
  targets.ptx.insert(architecture);
  targets.ptx_version = std::max(targets.ptx_version, {entry.code_major, entry.code_minor});
}

bool has_sound_architecture(const EntryHeader& entry) {
  const bool is_run = entry.kind == cubin_kind || entry.kind == ptx_kind;
  return entry.architecture <= 999 && (entry.architecture >= 10 || !is_run);
}

class FatbinWalker {
 public:
  explicit FatbinWalker(Window& file) : file_(file) {}

  bool read_section(Extent rest) {
    while (rest.size >= sizeof(FatbinHeader)) {
      const auto header = file_.read<FatbinHeader>(rest.at);
      if (!header || ++steps_ > most_steps) return false;
      if (header->magic == 0) {  // The linker pads between object files.
        take(rest, 8);
        continue;
      }
      if (header->magic != fatbin_magic || header->header_size < sizeof(FatbinHeader) ||
          !take(rest, header->header_size)) {
        return false;
      }
      const Extent entries{rest.at, header->size};
      if (!take(rest, header->size) || !read_fatbin(entries)) return false;
    }
    return true;
  }

  GpuCode code(bool complete) const {
    GpuCode code{.complete = complete};
    Targets all;
    for (auto [targets, group] : groups_) {
      group.cubins = names_of(targets.cubins, "sm_");
      group.ptx = names_of(targets.ptx, "compute_");
      const auto [major, minor] = targets.ptx_version;
      if (major > 0) group.ptx_version = {major, minor};
      code.groups.push_back(std::move(group));
      all.cubins.insert(targets.cubins.begin(), targets.cubins.end());
      all.ptx.insert(targets.ptx.begin(), targets.ptx.end());
    }
    code.cubins = names_of(all.cubins, "sm_");
    code.ptx = names_of(all.ptx, "compute_");
    return code;
  }

 private:
  static bool take(Extent& rest, u64 count) {
    if (count > rest.size) return false;
    rest = {rest.at + count, rest.size - count};
    return true;
  }

  bool read_fatbin(Extent entries) {
    Targets targets;
    std::size_t count = 0;
    for (Extent rest = entries; rest.size > 0;) {
      const auto entry = file_.read<EntryHeader>(rest.at);
      if (!entry || ++steps_ > most_steps || entry->header_size < sizeof(EntryHeader) ||
          !has_sound_architecture(*entry) || !take(rest, entry->header_size) ||
          !take(rest, entry->size)) {
        return false;
      }
      add_entry(*entry, targets);
      count = targets.cubins.size() + targets.ptx.size();
      if (count > most_entries_in_a_fatbin) return false;
    }
    if (count == 0) return true;
    FatbinGroup& group = groups_[std::move(targets)];
    ++group.fatbins;
    group.bytes += entries.size;
    return groups_.size() <= most_groups;
  }

  Window& file_;
  u64 steps_ = 0;
  std::map<Targets, FatbinGroup> groups_;
};

// __nv_relfatbin holds the inputs of a device link, which the driver never loads.
std::optional<Extent> fatbin_section(Window& file) {
  return section_named(file, ".nv_fatbin", ".nv_fatb");
}

}  // namespace

bool holds_gpu_code(const PieceReader& file) {
  Window window(file);
  return fatbin_section(window).has_value();
}

std::optional<GpuCode> read_gpu_code(const PieceReader& file) {
  Window window(file);
  const auto section = fatbin_section(window);
  if (!section) return std::nullopt;
  FatbinWalker walker(window);
  GpuCode code = walker.code(walker.read_section(*section));
  if (code.complete && code.groups.empty()) return std::nullopt;
  return code;
}

}  // namespace gpuvet

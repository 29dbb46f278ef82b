#include "harness/cli/file_names.h"

#include <algorithm>
#include <cctype>

#include "probes/machine/machine_id.h"

namespace gpuvet {
namespace {

// The variables through which a launcher tells a process its place.
struct Launcher {
  const char* rank;
  const char* ranks = "";
  const char* ranks_here = "";
  const char* hosts = "";
  const char* sign = "";  // Must be set too, where the others are not the launcher's alone.
};

// Innermost first: mpirun starts its daemons with srun, whose variables then count hosts. A batch
// script has SLURM_PROCID and SLURM_NTASKS too, but only srun sets those of a step.
constexpr Launcher launchers[] = {
    {"RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "", "TORCHELASTIC_RUN_ID"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", "", "MPI_LOCALNRANKS"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "", "SLURM_STEP_NUM_NODES", "SLURM_STEP_NUM_TASKS"},
    {"SLURM_PROCID", "SLURM_NTASKS", "", "SLURM_NNODES", "SLURM_STEP_ID"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK"},
    {"SLURM_PROCID"}};

struct RankPlace {
  std::int64_t rank = 0;
  bool has_peers = false;
  bool is_alone_on_host = true;
};

RankPlace place_among_ranks(const Host& host) {
  const auto number = [&](const char* name) {
    return *name == '\0' ? std::nullopt : text::to_integer(host.variable(name).value_or(""));
  };
  for (const Launcher& launcher : launchers) {
    const auto rank = number(launcher.rank);
    if (!rank || (*launcher.sign != '\0' && !host.variable(launcher.sign))) continue;
    const auto ranks = number(launcher.ranks);
    if (*rank <= 0 && ranks.value_or(1) <= 1) continue;
    return {*rank, true,
            number(launcher.ranks_here) == 1 || (ranks && number(launcher.hosts) == ranks)};
  }
  return {};
}

std::string host_in_file_name(const Host& host) {
  std::string name = read_host_name(host);
  const auto is_awkward = [](unsigned char c) {
    return c < 0x80 && std::isalnum(c) == 0 && c != '-' && c != '.';
  };
  std::ranges::replace_if(name, is_awkward, '_');
  return name.empty() ? "host" : name;
}

}  // namespace

const char* separators_of(const Host& host) { return host.os() == Os::windows ? "\\/" : "/"; }

std::string name_for_this_rank(const Host& host, const std::string& pattern) {
  const RankPlace place = place_among_ranks(host);
  std::string name = pattern;
  const bool is_own = !place.has_peers || text::contains(name, "{rank}") ||
                      (place.is_alone_on_host && text::contains(name, "{host}"));
  const FileKind kind = host.stat(name).kind;
  if (!is_own && kind != FileKind::special && kind != FileKind::folder &&
      !name.starts_with("/dev/std") && !name.starts_with("/dev/fd/")) {
    const auto start = name.find_last_of(separators_of(host)) + 1;
    const auto dot = name.ends_with(".gbench.json") ? name.rfind(".gbench") : name.rfind('.');
    name.insert(dot != std::string::npos && dot >= start ? dot : name.size(), "-rank{rank}");
  }
  name = text::replace_all(name, "{rank}", std::to_string(place.rank));
  return text::replace_all(name, "{host}", host_in_file_name(host));
}

}  // namespace gpuvet

#include "probes/machine/cgroup.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"

namespace gpuvet {
namespace {

// Version 1 writes "no limit" as a number near 2^63.
constexpr std::int64_t unlimited = std::int64_t{1} << 60;

template <class T>
void tighten(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

// The process's own group and each one above it. In a container the mount often is the group
// itself; then the deeper folders do not exist and are read as empty.
text::Strings group_folders(const Host& host, const std::string& controller) {
  text::Strings folders;
  const std::string groups = host.read_or_empty("/proc/self/cgroup");
  for (const auto line : text::lines(groups)) {
    const auto fields = text::split(line, ":");
    if (fields.size() < 3 ||
        (!fields[1].empty() && !has(text::split(fields[1], ","), controller))) {
      continue;
    }
    const std::string mount = fields[1].empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller;
    for (std::string group = path::normalize("/" + fields[2]);; group = path::parent(group)) {
      folders.push_back(mount + group);
      if (group == "/") break;
    }
  }
  return folders;
}

void read_cpu(const Host& host, const std::string& folder, ContainerLimits& limits) {
  const auto read = [&](const char* name) { return host.read_or_empty(path::join(folder, name)); };
  const auto words =
      text::words(read("cpu.max") + read("cpu.cfs_quota_us") + " " + read("cpu.cfs_period_us"));
  if (words.size() != 2) return;
  const auto quota = text::to_integer(words[0]).value_or(0);
  const auto period = text::to_integer(words[1]).value_or(0);
  if (quota > 0 && period > 0) {
    tighten(limits.cores, static_cast<double>(quota) / static_cast<double>(period));
  }
}

void read_memory(const Host& host, const std::string& folder, ContainerLimits& limits) {
  const auto read = [&](const char* name) { return host.read_or_empty(path::join(folder, name)); };
  const auto limit = text::to_integer(read("memory.max") + read("memory.limit_in_bytes"));
  if (!limit || *limit <= 0 || *limit >= unlimited) return;
  const auto bytes = [](const std::string& number) {
    return std::clamp<std::int64_t>(text::to_integer(number).value_or(0), 0, unlimited);
  };
  auto used = bytes(read("memory.current") + read("memory.usage_in_bytes"));
  const std::string statistics = read("memory.stat");
  for (const std::string cache : {"active_file", "inactive_file"}) {
    const auto own = text::value_of(statistics, cache, ' ').value_or("");
    used -= bytes(text::value_of(statistics, "total_" + cache, ' ').value_or(own));
  }
  tighten<std::uint64_t>(limits.memory_bytes, *limit);
  tighten<std::uint64_t>(limits.free_bytes, *limit - std::clamp<std::int64_t>(used, 0, *limit));
}

}  // namespace

ContainerLimits read_container_limits(const Host& host) {
  ContainerLimits limits;
  for (const auto& folder : group_folders(host, "cpu")) read_cpu(host, folder, limits);
  for (const auto& folder : group_folders(host, "memory")) read_memory(host, folder, limits);
  for (const auto& folder : group_folders(host, "pids")) {
    const auto most = text::to_integer(host.read_or_empty(path::join(folder, "pids.max")));
    if (most > 0) tighten<std::uint64_t>(limits.threads, *most);
  }
  return limits;
}

}  // namespace gpuvet

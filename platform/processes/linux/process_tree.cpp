#include "platform/processes/linux/process_tree.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <array>
#include <utility>

#include "core/base/lists.h"
#include "platform/host.h"
#include "platform/linux/descriptor.h"

namespace gpuvet {
namespace {

std::string read_short_file(ProcessId id, std::string_view name) {
  const Descriptor file(::open(fmt::format("/proc/{}/{}", id, name).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 1024> buffer{};
  const ssize_t count = file ? ::read(file.get(), buffer.data(), buffer.size()) : 0;
  return count > 0 ? std::string(buffer.data(), count) : "";
}

std::set<ProcessId> list_processes() {
  std::set<ProcessId> ids;
  for (const auto& name : real_host().list("/proc")) {
    if (const auto id = text::to_integer(name)) ids.insert(*id);
  }
  return ids;
}

}  // namespace

std::optional<ProcessState> read_process(ProcessId id) {
  return process_in_stat(read_short_file(id, "stat"));
}

ProcessTree::ProcessTree(ProcessId root, text::Strings helper_names)
    : root_(root), helper_names_(std::move(helper_names)) {
  if (const auto process = read_process(root)) members_[root] = *process;
}

bool ProcessTree::belongs(const ProcessState& process) const {
  if (members_.contains(process.parent)) return true;
  return !helper_names_.empty() && process.parent == ::getpid() &&
         !has(helper_names_, process.name);
}

void ProcessTree::refresh_members() {
  std::map<ProcessId, ProcessState> alive;
  for (const auto& [id, before] : members_) {
    const auto now = read_process(id);
    if (now && now->started == before.started) {
      alive[id] = *now;
      continue;
    }
    // A member that waits for its child takes over the child's time.
    if (!members_.contains(before.parent)) departed_cpu_seconds_ += before.cpu_seconds;
    departed_wait_seconds_ += wait_seconds_[id];
    wait_seconds_.erase(id);
  }
  members_ = std::move(alive);
}

void ProcessTree::add_new_processes() {
  std::set<ProcessId> listed = list_processes();
  std::map<ProcessId, ProcessState> newcomers;
  for (const ProcessId id : listed) {
    // gpuvet may itself descend from the process that it watches.
    if (listed_.contains(id) || id == ::getpid()) continue;
    if (const auto process = read_process(id)) newcomers[id] = *process;
  }
  listed_ = std::move(listed);
  // Ids wrap around, so a child may come before its parent.
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& [id, process] : newcomers) {
      if (belongs(process)) grew = members_.emplace(id, process).second || grew;
    }
  }
}

JobUsage ProcessTree::usage() {
  refresh_members();
  add_new_processes();
  JobUsage usage{.cpu_seconds = departed_cpu_seconds_, .cpu_wait_seconds = departed_wait_seconds_};
  for (const auto& [id, process] : members_) {
    usage.cpu_seconds += process.cpu_seconds;
    const double waited = wait_seconds_in_schedstat(read_short_file(id, "schedstat"));
    wait_seconds_[id] = std::max(wait_seconds_[id], waited);
    usage.cpu_wait_seconds += wait_seconds_[id];
    if (!process.ended) {
      usage.processes.insert(id);
    } else if (id != root_ && process.parent == ::getpid()) {
      ::waitpid(static_cast<pid_t>(id), nullptr, WNOHANG);
    }
  }
  return usage;
}

std::optional<text::Strings> mapped_libraries(ProcessId id) {
  const auto maps = real_host().read(fmt::format("/proc/{}/maps", id));
  if (!maps || maps->empty()) return std::nullopt;
  return libraries_in_maps(*maps);
}

bool process_exists(ProcessId id) { return real_host().exists(fmt::format("/proc/{}", id)); }

bool has_own_process_ids() {
  // The kernel gives its first namespace this number: PROC_PID_INIT_INO.
  const auto name = real_host().link_target("/proc/self/ns/pid");
  return name && *name != "pid:[4026531836]";
}

}  // namespace gpuvet

#include "platform/linux/process_tree.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <array>
#include <utility>

#include "core/lists.h"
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

// Of the main thread. The kernel may be built without these figures.
double read_wait_seconds(ProcessId id) {
  const auto fields = text::words(read_short_file(id, "schedstat"));
  return fields.size() < 2 ? 0
                           : 1e-9 * static_cast<double>(text::to_integer(fields[1]).value_or(0));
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
  // The name is in parentheses, and may hold any character.
  const std::string line = read_short_file(id, "stat");
  const auto open = line.find('(');
  const auto close = line.rfind(')');
  if (open == std::string::npos || close == std::string::npos) return std::nullopt;
  const auto fields = text::words(std::string_view(line).substr(close + 1));
  if (fields.size() < 20) return std::nullopt;
  // Numbered as in proc(5).
  const auto field = [&](int number) { return text::to_integer(fields[number - 3]).value_or(0); };
  const auto ticks = static_cast<double>(field(14) + field(15) + field(16) + field(17));
  return ProcessState{.name = line.substr(open + 1, close - open - 1),
                      .ended = fields[0] == "Z" && field(20) <= 1,
                      .parent = field(4),
                      .started = field(22),
                      .cpu_seconds = ticks / static_cast<double>(::sysconf(_SC_CLK_TCK))};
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

void ProcessTree::add_newcomers() {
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
  add_newcomers();
  JobUsage usage{.cpu_seconds = departed_cpu_seconds_, .cpu_wait_seconds = departed_wait_seconds_};
  for (const auto& [id, process] : members_) {
    usage.cpu_seconds += process.cpu_seconds;
    wait_seconds_[id] = std::max(wait_seconds_[id], read_wait_seconds(id));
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
  constexpr std::string_view deleted = " (deleted)";
  text::Strings paths;
  for (const std::string_view line : text::lines(*maps)) {
    const auto slash = line.find('/');
    if (slash == std::string_view::npos) continue;
    std::string_view path = line.substr(slash);
    if (path.ends_with(deleted)) path.remove_suffix(deleted.size());
    if (text::contains(path, ".so") && (paths.empty() || paths.back() != path)) {
      paths.emplace_back(path);
    }
  }
  return paths;
}

bool process_exists(ProcessId id) { return real_host().exists(fmt::format("/proc/{}", id)); }

bool has_own_process_ids() {
  // The kernel gives its first namespace this number: PROC_PID_INIT_INO.
  const auto name = real_host().link_target("/proc/self/ns/pid");
  return name && *name != "pid:[4026531836]";
}

}  // namespace gpuvet

#include "platform/processes/windows/process_tree.h"

#include "platform/windows/win32.h"
// After windows.h, which they need.
#include <psapi.h>
#include <winternl.h>

#include <cstddef>
#include <vector>

namespace gpuvet {
namespace {

// The start of SYSTEM_PROCESS_INFORMATION, some of whose fields Microsoft's header leaves unnamed.
struct ProcessEntry {
  ULONG next_offset;
  ULONG threads;
  std::int64_t unused[3];
  std::int64_t created;
  std::int64_t user_time;
  std::int64_t kernel_time;
  UNICODE_STRING name;
  LONG priority;
  std::uintptr_t id;
  std::uintptr_t parent;
};
static_assert(offsetof(ProcessEntry, name) == offsetof(SYSTEM_PROCESS_INFORMATION, ImageName));
static_assert(offsetof(ProcessEntry, id) == offsetof(SYSTEM_PROCESS_INFORMATION, UniqueProcessId));

constexpr auto length_mismatch = static_cast<NTSTATUS>(0xC0000004);

}  // namespace

std::map<ProcessId, ProcessState> list_processes() {
  static std::vector<std::byte> buffer(std::size_t{1} << 19);
  NTSTATUS status = 0;
  while ((status = ::NtQuerySystemInformation(SystemProcessInformation, buffer.data(),
                                              static_cast<ULONG>(buffer.size()), nullptr)) ==
         length_mismatch) {
    buffer.resize(buffer.size() * 2);
  }
  std::map<ProcessId, ProcessState> processes;
  for (const std::byte* at = buffer.data(); status >= 0;) {
    const auto& entry = *reinterpret_cast<const ProcessEntry*>(at);
    if (entry.threads > 0) {
      processes[static_cast<ProcessId>(entry.id)] = {
          .name = to_utf8({entry.name.Buffer, entry.name.Length / sizeof(wchar_t)}),
          .parent = static_cast<ProcessId>(entry.parent),
          .started = entry.created,
          .cpu_seconds = 1e-7 * static_cast<double>(entry.user_time + entry.kernel_time)};
    }
    if (entry.next_offset == 0) break;
    at += entry.next_offset;
  }
  return processes;
}

JobUsage ProcessTree::usage(const std::set<ProcessId>& known) {
  auto processes = list_processes();
  // gpuvet may itself descend from the process that it watches.
  processes.erase(::GetCurrentProcessId());
  const auto belongs = [&](ProcessId id, const ProcessState& process) {
    // A parent's id may be that of an earlier process.
    const auto parent = members_.find(process.parent);
    return known.contains(id) ||
           (parent != members_.end() && parent->second.started <= process.started);
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& [id, process] : processes) {
      if (belongs(id, process)) grew = members_.emplace(id, process).second || grew;
    }
  }
  JobUsage usage;
  for (auto member = members_.begin(); member != members_.end();) {
    const auto now = processes.find(member->first);
    if (now == processes.end() || now->second.started != member->second.started) {
      departed_cpu_seconds_ += member->second.cpu_seconds;
      member = members_.erase(member);
      continue;
    }
    member->second = now->second;
    usage.processes.insert(member->first);
    usage.cpu_seconds += member->second.cpu_seconds;
    ++member;
  }
  usage.cpu_seconds += departed_cpu_seconds_;
  return usage;
}

std::optional<text::Strings> mapped_libraries(ProcessId id) {
  const Handle process(
      ::OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, static_cast<DWORD>(id)));
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  if (!process ||
      ::EnumProcessModules(process.get(), modules.data(),
                           static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &bytes) == 0) {
    return std::nullopt;
  }
  modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
  // Asking for a path walks the whole list in the other process, so each is asked for once.
  static std::map<std::pair<ProcessId, HMODULE>, std::string> known;
  if (known.size() > 16384) known.clear();
  text::Strings paths;
  std::wstring buffer(32768, L'\0');
  for (HMODULE module : modules) {
    std::string& path = known[{id, module}];
    if (path.empty()) {
      const DWORD length = ::GetModuleFileNameExW(process.get(), module, buffer.data(),
                                                  static_cast<DWORD>(buffer.size()));
      path = without_long_prefix(to_utf8({buffer.data(), length}));
    }
    if (!path.empty()) paths.push_back(path);
  }
  return paths;
}

// Windows' GPU driver and its programs agree on process ids.
bool process_exists(ProcessId /*id*/) { return true; }
bool has_own_process_ids() { return false; }

}  // namespace gpuvet

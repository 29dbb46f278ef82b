#include "diagnosis/compare/aspects.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "catalog/package_traits.h"
#include "core/base/lists.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/facts/backend_libraries.h"

namespace gpuvet::compare {
namespace {

using Kind = DifferenceKind;

// An amount has changed once it differs by this share.
constexpr double amount_tolerance = 0.03;

void add_aspect(Aspects& aspects, Kind kind, std::string name, Aspect aspect) {
  aspects.named.emplace(std::pair(kind, std::move(name)), std::move(aspect));
}

// A part of the name of a library or a variable, and the backend that it belongs to.
std::string backend_named_in(const std::string& name) {
  const std::string lower = text::lower(name);
  for (const BackendLibrary& library : backend_libraries) {
    text::Strings parts = text::words(library.other_stems);
    append(parts, {std::string(library.backend), std::string(library.family)});
    if (std::ranges::any_of(parts, [&](const auto& part) { return text::contains(lower, part); }))
      return std::string(library.backend);
  }
  for (const char* framework : {"torch", "paddle"}) {
    if (text::contains(lower, framework)) return framework;
  }
  return "";
}

Aspect fact_about(const std::string& name, std::string value) {
  Aspect aspect{.value = std::move(value), .backend = backend_named_in(name)};
  const std::string lower = text::lower(name);
  if (text::contains(lower, "cuda") || text::contains(lower, "nvidia")) aspect.device = Device::gpu;
  for (const char* prefix : {"omp_", "gomp_", "kmp_", "mkl_"}) {
    if (lower.starts_with(prefix)) aspect.device = Device::cpu;
  }
  return aspect;
}

void add_driver(Aspects& aspects, const Driver& driver) {
  if (const auto version = driver.version()) {
    add_aspect(aspects, Kind::driver, "NVIDIA driver",
               {.value = version->str(), .device = Device::gpu});
  }
  if (const auto& cuda = driver.cuda.answer.cuda_version) {
    add_aspect(aspects, Kind::driver, "the driver's CUDA",
               {.value = cuda->str(), .needs_both = true, .device = Device::gpu});
  }
  if (const auto& gpu = driver.assumed_gpu) {
    const std::string name = gpu->name.empty() ? gpu->compute_capability.str() : gpu->name;
    add_aspect(aspects, Kind::hardware, "GPU",
               {.value = name, .needs_both = true, .device = Device::gpu});
  }
  for (const Gpu& gpu : driver.cuda.answer.gpus) {
    add_aspect(aspects, Kind::hardware, fmt::format("GPU {}", gpu.index),
               {.value = gpu.name,
                .needs_both = driver.cuda.answer.worker.outcome == Outcome::skipped,
                .device = Device::gpu,
                .device_index = gpu.index});
  }
}

void add_machine(Aspects& aspects, const Machine& machine) {
  const auto cores = static_cast<std::size_t>(machine.cpu.usable_cores);
  add_aspect(aspects, Kind::hardware, "CPU", {.value = machine.cpu.name, .device = Device::cpu});
  add_aspect(aspects, Kind::hardware, "usable cores",
             {.value = std::to_string(cores), .device = Device::cpu});
  add_aspect(aspects, Kind::hardware, "CPU instructions",
             {.value = text::join(machine.cpu.instructions, " "), .device = Device::cpu});
  add_aspect(aspects, Kind::system, "memory",
             {.value = text::bytes(machine.memory.total_bytes),
              .amount = static_cast<double>(machine.memory.total_bytes)});
  const bool battery = machine.on_battery || (machine.windows && machine.windows->on_battery);
  add_aspect(aspects, Kind::power, "power source",
             {.value = battery ? "battery" : "mains", .amount = battery ? 0 : 1});
  add_aspect(aspects, Kind::system, "operating system", {.value = machine.os_name});
  add_aspect(aspects, Kind::system, "kernel", {.value = machine.kernel});
  add_driver(aspects, machine.driver);
  for (const auto& [name, value] : machine.variables) {
    add_aspect(aspects, Kind::variable, name, fact_about(name, value));
  }
}

// What the rows of one GPU say of its state.
class GpuState {
 public:
  GpuState(Aspects& aspects, int index) : aspects_(aspects), index_(index) {}

  void add(const Conditions& conditions) { all_.push_back(&conditions); }

  void write() {
    write_amount(Kind::power, "power limit", &Conditions::power_limit_watts, "W");
    write_amount(Kind::clock, "clock", &Conditions::clock_mhz, "MHz");
    write_amount(Kind::clock, "memory clock", &Conditions::memory_clock_mhz, "MHz");
    write_link("PCIe lanes", &Conditions::pcie_lanes, "x");
    write_link("PCIe generation", &Conditions::pcie_generation, "");
    constexpr double busy_share = 0.1;
    if (const auto others = values(&Conditions::others_busy); !others.empty()) {
      const bool busy = median(others) >= busy_share;
      write_aspect(Kind::load, "use by other programs", busy ? "busy" : "idle", busy ? 0 : 1);
    }
    write_throttling();
  }

 private:
  template <class T>
  std::vector<double> values(std::optional<T> Conditions::* member) const {
    std::vector<double> known;
    for (const Conditions* conditions : all_) {
      if (const auto& value = conditions->*member) known.push_back(*value);
    }
    return known;
  }

  void write_amount(Kind kind, const char* name, std::optional<double> Conditions::* member,
                    const char* unit) {
    const auto known = values(member);
    if (known.empty()) return;
    const double amount = median(known);
    write_aspect(kind, name, fmt::format("{:.0f} {}", amount, unit), amount);
  }

  // A link slows down while it is idle, so its best reading counts. It bears only on copies.
  void write_link(const char* name, std::optional<int> Conditions::* member, const char* prefix) {
    const auto known = values(member);
    if (known.empty()) return;
    const double best = std::ranges::max(known);
    write_aspect(Kind::hardware, name, fmt::format("{}{:.0f}", prefix, best), best,
                 Workload::bandwidth);
  }

  void write_throttling() {
    constexpr double notable_share = 0.25;
    std::map<std::string, double> shares;
    for (const Conditions* conditions : all_) {
      for (const auto& [reason, share] : conditions->throttled) shares[reason] += share;
    }
    text::Strings reasons;
    for (const auto& [reason, sum] : shares) {
      if (sum >= notable_share * static_cast<double>(all_.size())) reasons.push_back(reason);
    }
    write_aspect(Kind::clock, "throttling", reasons.empty() ? "none" : text::join(reasons, ", "),
                 reasons.empty() ? 1 : 0);
  }

  void write_aspect(Kind kind, const char* name, std::string value, double amount,
                    std::optional<Workload> workload = {}) {
    add_aspect(aspects_, kind, fmt::format("GPU {} {}", index_, name),
               {.value = std::move(value),
                .amount = amount,
                .needs_both = true,
                .device = Device::gpu,
                .device_index = index_,
                .workload = workload});
  }

  Aspects& aspects_;
  int index_;
  std::vector<const Conditions*> all_;
};

void add_rows(Aspects& aspects, const std::vector<Measurement>& rows) {
  std::map<int, GpuState> gpus;
  for (const Measurement& row : rows) {
    if (!row.verified) continue;
    const bool on_gpu = row.device == Device::gpu;
    if (on_gpu && row.conditions) {
      const int index = row.device_index.value_or(0);
      gpus.try_emplace(index, aspects, index).first->second.add(*row.conditions);
    }
    // After a comma comes the algorithm that the library picked for this row.
    const std::string implementation = row.implementation.substr(0, row.implementation.find(", "));
    // By workload, since one backend may serve each with other code.
    add_aspect(
        aspects, Kind::library,
        fmt::format("{}{} for {}", row.backend, on_gpu ? " on the GPU" : "", name_of(row.workload)),
        {.value = implementation + (row.library ? " in " + *row.library : ""),
         .needs_both = true,
         .device = row.device,
         .backend = row.backend});
  }
  for (auto& [index, gpu] : gpus) gpu.write();
}

void add_libraries(Aspects& aspects, const Record& record) {
  for (const Library& library : record.libraries) {
    if (!library.path) continue;
    const std::string version = library.version ? library.version->str() + " in " : "";
    Aspect aspect = fact_about(library.name, version + *library.path);
    aspect.version = version;
    add_aspect(aspects, Kind::library, library.name, std::move(aspect));
  }
}

// Empty for an ordinary package. Only a check lists the frameworks that it examined.
std::string framework_behind(const Package& package, const Record& record) {
  if (const auto* examined = find_by(record.frameworks, &Framework::package, package.name))
    return examined->name;
  for (const PackageTraits& traits : all_package_traits()) {
    if (!traits.is_framework || !has(traits.distributions, package.name)) continue;
    const auto* examined = find_by(record.frameworks, &Framework::module, traits.module);
    return examined != nullptr ? examined->name : traits.module;
  }
  return "";
}

void add_packages(Aspects& aspects, const PythonEnvironment& python, const Record& record) {
  add_aspect(aspects, Kind::package, "Python", {.value = python.version.str()});
  for (const Package& package : python.packages) {
    const std::string build = package.build.empty() ? "" : " " + package.build;
    Aspect aspect = fact_about(package.name, package.version + build);
    aspect.framework = framework_behind(package, record);
    add_aspect(aspects, Kind::package, package.name, std::move(aspect));
  }
  // One version has several builds, and its metadata need not tell them apart.
  for (const Framework& one : record.frameworks) {
    if (one.build == Build::unknown) continue;
    const std::string cuda = one.cuda_version ? " " + one.cuda_version->str() : "";
    Aspect aspect = fact_about(one.module, name_of(one.build) + cuda);
    aspect.needs_both = true;
    aspect.framework = one.name;
    add_aspect(aspects, Kind::package, one.module + " build", std::move(aspect));
  }
}

bool both_looked(Kind kind, const Aspects& before, const Aspects& after) {
  if (kind == Kind::package) return before.has_python && after.has_python;
  if (kind == Kind::finding || kind == Kind::library) return before.command == after.command;
  return before.has_machine && after.has_machine;
}

bool is_same_aspect(Kind kind, const Aspect& before, const Aspect& after) {
  // A finding's summary holds figures that waver.
  if (kind == Kind::finding || before.value == after.value) return true;
  return before.amount && after.amount &&
         std::abs(*after.amount - *before.amount) < amount_tolerance * *before.amount;
}

// One library behind several workloads has changed once.
void merge_workloads(std::vector<AspectChange>& changes) {
  std::vector<AspectChange> merged;
  for (AspectChange& change : changes) {
    Difference& difference = change.difference;
    if (difference.kind == Kind::library && change.aspect.needs_both) {
      difference.name.erase(difference.name.rfind(" for "));
      const Difference* last = merged.empty() ? nullptr : &merged.back().difference;
      if (last != nullptr && last->name == difference.name && last->after == difference.after)
        continue;
    }
    merged.push_back(std::move(change));
  }
  changes = std::move(merged);
}

}  // namespace

Aspects aspects_of(const Record& record) {
  Aspects aspects{.command = record.command,
                  .has_machine = record.machine.has_value(),
                  .has_python = record.python.has_value()};
  if (record.machine) add_machine(aspects, *record.machine);
  add_aspect(aspects, Kind::system, "gpuvet",
             {.value = record.gpuvet_version, .backend = "builtin"});
  add_rows(aspects, record.measurements);
  add_libraries(aspects, record);
  if (record.python) add_packages(aspects, *record.python, record);
  for (const Finding& finding : record.findings) {
    add_aspect(aspects, Kind::finding, finding.id, {.value = finding.summary});
  }
  return aspects;
}

std::vector<AspectChange> changes_between(const Aspects& before, const Aspects& after) {
  std::vector<AspectChange> changes;
  for (const auto& [key, old] : before.named) {
    const auto& [kind, name] = key;
    const auto found = after.named.find(key);
    if (found == after.named.end()) {
      if (!old.needs_both && both_looked(kind, before, after))
        changes.push_back({{kind, name, old.value, std::nullopt}, old});
    } else if (const Aspect& now = found->second; !is_same_aspect(kind, old, now)) {
      changes.push_back({{kind, name, old.value, now.value},
                         now,
                         now.amount > old.amount,
                         !now.version.empty() && now.version == old.version});
    }
  }
  for (const auto& [key, now] : after.named) {
    if (!now.needs_both && !before.named.contains(key) && both_looked(key.first, before, after))
      changes.push_back({{key.first, key.second, std::nullopt, now.value}, now});
  }
  for (AspectChange& one : changes) one.difference.is_framework = !one.aspect.framework.empty();
  std::ranges::stable_sort(changes, {}, [](const AspectChange& one) {
    const Difference& difference = one.difference;
    return std::tuple(!difference.is_framework, difference.is_framework && one.aspect.needs_both,
                      difference.kind);
  });
  merge_workloads(changes);
  return changes;
}

}  // namespace gpuvet::compare

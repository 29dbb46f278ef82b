#include "platform/hardware/gpu_counters.h"

#include "platform/windows/win32.h"
// After windows.h, which they need.
#include <fmt/core.h>
#include <pdh.h>
#include <pdhmsg.h>

#include "platform/vendor/function_table.h"

namespace gpuvet {
namespace {

#define GPUVET_PDH_FUNCTIONS(X)                                    \
  X(open, PdhOpenQueryW, decltype(::PdhOpenQueryW))                \
  X(add, PdhAddEnglishCounterW, decltype(::PdhAddEnglishCounterW)) \
  X(collect, PdhCollectQueryData, decltype(::PdhCollectQueryData)) \
  X(values, PdhGetFormattedCounterArrayW, decltype(::PdhGetFormattedCounterArrayW))

struct Pdh {
  GPUVET_FUNCTION_TABLE(GPUVET_PDH_FUNCTIONS)
};

Error failure(const char* symbol, PDH_STATUS status) {
  return {fmt::format("{} returned 0x{:08X}", symbol, static_cast<DWORD>(status))};
}

struct Instance {
  std::int64_t pid;
  std::string place;
  double value;
};

// An instance is named as in pid_9832_luid_0x00000000_0x0000D1A4_phys_0_eng_0_engtype_3D.
std::optional<Instance> instance_of(const PDH_FMT_COUNTERVALUE_ITEM_W& item) {
  const PDH_FMT_COUNTERVALUE& value = item.FmtValue;
  // One that has just appeared has no rate yet.
  const bool valid =
      value.CStatus == PDH_CSTATUS_VALID_DATA || value.CStatus == PDH_CSTATUS_NEW_DATA;
  if (!valid || !(value.doubleValue > 0)) return std::nullopt;
  const std::string name = to_utf8(item.szName);
  const auto end = name.find('_', 4);
  if (!name.starts_with("pid_") || end == std::string::npos) return std::nullopt;
  const auto pid = text::to_integer(name.substr(4, end - 4));
  if (!pid) return std::nullopt;
  return Instance{*pid, name.substr(end + 1), value.doubleValue};
}

Result<std::vector<Instance>> read_instances(const Pdh& pdh, PDH_HCOUNTER counter) {
  DWORD bytes = 0;
  DWORD count = 0;
  PDH_STATUS status = pdh.values(counter, DWORD{PDH_FMT_DOUBLE}, &bytes, &count, nullptr);
  // The names follow the items in the same buffer.
  std::vector<PDH_FMT_COUNTERVALUE_ITEM_W> items(bytes / sizeof(PDH_FMT_COUNTERVALUE_ITEM_W) + 1);
  if (static_cast<DWORD>(status) == static_cast<DWORD>(PDH_MORE_DATA)) {
    status = pdh.values(counter, DWORD{PDH_FMT_DOUBLE}, &bytes, &count, items.data());
  }
  if (status != ERROR_SUCCESS) return failure(pdh.values.symbol, status);
  std::vector<Instance> instances;
  for (DWORD index = 0; index < count; ++index) {
    if (auto instance = instance_of(items.at(index))) instances.push_back(std::move(*instance));
  }
  return instances;
}

}  // namespace

Result<GpuCounterReader> open_gpu_counters(const std::string& library) {
  const auto loaded = load_function_table<Pdh>(library);
  if (!loaded) return loaded.error();
  const Pdh& pdh = *loaded;
  PDH_HQUERY query = nullptr;
  PDH_HCOUNTER engines = nullptr;
  PDH_HCOUNTER memory = nullptr;
  if (const PDH_STATUS status = pdh.open(nullptr, DWORD_PTR{0}, &query)) {
    return failure(pdh.open.symbol, status);
  }
  // English names work in every language of Windows.
  for (const auto& [path, counter] :
       {std::pair{LR"(\GPU Engine(*)\Utilization Percentage)", &engines},
        std::pair{LR"(\GPU Process Memory(*)\Dedicated Usage)", &memory}}) {
    if (const PDH_STATUS status = pdh.add(query, path, DWORD_PTR{0}, counter)) {
      return failure(pdh.add.symbol, status);
    }
  }
  pdh.collect(query);  // A rate needs two collections.
  return GpuCounterReader([pdh, query, engines, memory]() -> Result<std::vector<GpuCounter>> {
    if (const PDH_STATUS status = pdh.collect(query)) return failure(pdh.collect.symbol, status);
    const auto shares = read_instances(pdh, engines);
    if (!shares) return shares.error();
    std::vector<GpuCounter> counters;
    for (const auto& [pid, place, percent] : *shares) {
      counters.push_back({.pid = pid, .engine = place, .share = percent / 100});
    }
    for (const Instance& instance : read_instances(pdh, memory).value_or({})) {
      counters.push_back(
          {.pid = instance.pid, .memory_bytes = static_cast<std::uint64_t>(instance.value)});
    }
    return counters;
  });
}

}  // namespace gpuvet

#include "catalog/tables/gpus.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/table.h"
#include "core/facts/architecture.h"
#include "embedded/cuda_releases.h"
#include "embedded/gpu_generations.h"
#include "embedded/gpu_models.h"

namespace gpuvet {
namespace {

// " rtx 3060 ti " for both "RTX 3060 Ti" and "rtx3060ti".
std::string spaced_words(std::string_view name) {
  const auto kind_of = [](char c) {
    if (c >= '0' && c <= '9') return '0';
    return c >= 'a' && c <= 'z' ? 'a' : ' ';
  };
  std::string words = " ";
  for (const char c : text::lower(name) + " ") {
    if (words.back() != ' ' && kind_of(c) != kind_of(words.back())) words += ' ';
    if (kind_of(c) != ' ') words += c;
  }
  return words;
}

struct CudaRelease {
  Version cuda;
  Version ptx;
  int branch;
};

const std::vector<CudaRelease>& cuda_releases() {
  static const auto all = [] {
    std::vector<CudaRelease> releases;
    for (const auto& row : table_rows(embedded::cuda_releases)) {
      releases.push_back({*Version::parse(row.at(0)), *Version::parse(row.at(1)),
                          Version::parse(row.at(2))->major()});
    }
    return releases;
  }();
  return all;
}

}  // namespace

std::optional<Version> capability_of_model(std::string_view name) {
  std::string words = spaced_words(name);
  words = words.substr(0, words.find("rev a "));  // lspci's "(rev a2)" is no A2.
  for (const char* maker : {" amd ", " radeon ", " intel ", " arc ", " apple "}) {
    if (text::contains(words, maker)) return std::nullopt;
  }
  std::optional<Version> capability;
  std::size_t longest = 0;
  for (const auto& row : table_rows(embedded::gpu_models)) {
    for (const auto& model : text::split(row.at(1), ",")) {
      const std::string wanted = spaced_words(model);
      if (wanted.size() <= longest || !text::contains(words, wanted)) continue;
      longest = wanted.size();
      capability = Version::parse(row.at(0));
    }
  }
  return capability;
}

std::optional<GpuGeneration> generation_of(const Version& capability) {
  for (const auto& row : table_rows(embedded::gpu_generations)) {
    if (Version::parse(row.at(0)) != capability) continue;
    GpuGeneration generation{*Version::parse(row.at(1)), Version::parse(row.at(2))};
    if (const auto last = Version::parse(row.at(3))) generation.last_driver_branch = last->major();
    return generation;
  }
  return std::nullopt;
}

std::optional<Version> cuda_of_driver_release(const Version& release) {
  constexpr int branch_width = 5;
  if (release.major() >= cuda_releases().back().branch + branch_width) return std::nullopt;
  std::optional<Version> cuda;
  for (const CudaRelease& row : cuda_releases()) {
    if (row.branch <= release.major()) cuda = row.cuda;
  }
  return cuda;
}

std::optional<Version> newest_ptx_of(const Version& cuda) {
  const auto* row = find_by(cuda_releases(), &CudaRelease::cuda, cuda);
  return row != nullptr ? std::optional(row->ptx) : std::nullopt;
}

std::optional<int> driver_branch_of(const Version& cuda) {
  const auto* row = find_by(cuda_releases(), &CudaRelease::cuda, cuda);
  return row != nullptr ? std::optional(row->branch) : std::nullopt;
}

std::optional<int> driver_branch_for_ptx(const Version& ptx) {
  const auto* row = find_by(cuda_releases(), &CudaRelease::ptx, ptx);
  return row != nullptr ? std::optional(row->branch) : std::nullopt;
}

std::optional<Version> driver_release(const Driver& driver) {
  constexpr int lowest_release = 100;  // Below this it is the 1 of libcuda.so.1.
  const auto release = driver.version();
  return release && release->major() >= lowest_release ? release : std::nullopt;
}

std::optional<Version> driver_cuda(const Driver& driver) {
  if (driver.cuda.is_stub) return std::nullopt;
  if (driver.cuda.answer.cuda_version) return driver.cuda.answer.cuda_version;
  // A forward-compatibility libcuda is newer than the kernel module.
  const auto release = std::max(driver.version(), driver.cuda.file_version);
  return release ? cuda_of_driver_release(*release) : std::nullopt;
}

std::vector<Gpu> gpus_in_question(const Machine& machine) {
  const Driver& driver = machine.driver;
  if (driver.assumed_gpu) return {*driver.assumed_gpu};
  std::vector<Gpu> gpus;
  const auto add = [&gpus](const Gpu& gpu) {
    if (gpu.compute_capability.major() > 0 &&
        find_by(gpus, &Gpu::compute_capability, gpu.compute_capability) == nullptr) {
      gpus.push_back(gpu);
    }
  };
  const auto& offered = driver.cuda.answer.gpus;
  for (const Gpu& gpu : offered.empty() ? driver.nvml.answer.gpus : offered) add(gpu);
  if (!gpus.empty()) return gpus;
  for (const Adapter& adapter : machine.adapters) {
    if (adapter.vendor_id != Adapter::nvidia) continue;
    const auto capability = capability_of_model(adapter.name);
    // The card that is not known may be the one that computes.
    if (!capability) return {};
    add({.name = adapter.name, .compute_capability = *capability});
  }
  return gpus;
}

std::string name_and_architecture(const Gpu& gpu) {
  const std::string architecture = Architecture::of(gpu.compute_capability).name();
  return gpu.name.empty() ? architecture : gpu.name + " (" + architecture + ")";
}

}  // namespace gpuvet

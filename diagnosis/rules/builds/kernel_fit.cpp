#include "diagnosis/rules/builds/kernel_fit.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "catalog/tables/gpus.h"
#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/facts/architecture.h"

namespace gpuvet {
namespace {

struct Target {
  Version gpu;
  std::optional<Version> newest_ptx;  // That the driver reads, where that is known.
};

// The newest of `names` that passes `test`.
std::optional<std::string> newest_entry(const text::Strings& names, const Version& gpu,
                                        bool (Architecture::*test)(const Version&) const) {
  std::optional<std::string> newest;
  for (const auto& name : names) {
    const auto architecture = Architecture::parse(name);
    if (architecture && (*architecture.*test)(gpu)) newest = name;
  }
  return newest;
}

CodeFit fit_of_group(const FatbinGroup& group, const Target& target) {
  if (const auto cubin = newest_entry(group.cubins, target.gpu, &Architecture::cubin_runs_on))
    return {Fit::cubin, *cubin};
  const auto ptx = newest_entry(group.ptx, target.gpu, &Architecture::ptx_compiles_for);
  if (!ptx) return {};
  const bool too_new = target.newest_ptx && group.ptx_version > target.newest_ptx;
  return {too_new ? Fit::ptx_too_new : Fit::compiled, *ptx, group.ptx_version};
}

// The best fit that a tenth of the code reaches. Libraries have a few fatbins for other GPUs than
// the rest, and those decide nothing either way. One that chooses its kernels at run time needs
// only some for each GPU.
CodeFit fit_of_groups(const std::vector<FatbinGroup>& groups, const Target& target,
                      bool chooses_kernels) {
  FatbinGroup all;
  std::multimap<std::pair<Fit, std::uint64_t>, const FatbinGroup*> best_and_largest_first;
  for (const FatbinGroup& group : groups) {
    all.fatbins += group.fatbins;
    all.bytes += group.bytes;
    best_and_largest_first.insert(
        {{fit_of_group(group, target).fit, UINT64_MAX - group.bytes}, &group});
  }
  FatbinGroup reached;
  for (const auto& [rank, group] : best_and_largest_first) {
    reached.fatbins += group->fatbins;
    reached.bytes += group->bytes;
    if (chooses_kernels || reached.fatbins > all.fatbins / 10 || reached.bytes > all.bytes / 10) {
      return fit_of_group(*group, target);
    }
  }
  return {};
}

bool is_own(const Library& library, const Framework& framework) {
  return path::is_within(*library.path, framework.location) ||
         has(framework.native_modules, *library.path) ||
         (!library.package.empty() && library.package == framework.package) ||
         library_stem(library.name).starts_with(framework.module);
}

LibraryRole role_of(const Library& library, const Framework& framework) {
  const auto core = text::words(
      "cublas cublaslt cudnn cudnn_ops cudnn_ops_infer cudnn_cnn_infer cudnn_engines_precompiled");
  if (has(core, library_stem(library.name))) return LibraryRole::core;
  return !nvidia_product_of(library.name) && is_own(library, framework) ? LibraryRole::own
                                                                        : LibraryRole::optional;
}

// cuFFT, for one, keeps its kernels in a form of its own, beside an empty fatbin.
bool shows_its_kernels(const GpuCode& code, LibraryRole role) {
  constexpr std::uint64_t smallest_library = 1 << 20;
  std::uint64_t bytes = 0;
  for (const FatbinGroup& group : code.groups) bytes += group.bytes;
  return code.complete && !code.groups.empty() &&
         (role != LibraryRole::optional || bytes >= smallest_library);
}

}  // namespace

Words architectures_of(const GpuCode& code) {
  Lines parts(code.cubins.begin(), code.cubins.end());
  parts.push_back(code.ptx.empty()
                      ? say("gpu-code.no-ptx")
                      : say("gpu-code.ptx", {{"targets", list_of(Joint::comma, code.ptx)}}));
  if (!code.complete) parts.push_back(say("gpu-code.incomplete"));
  return list_of(Joint::comma, parts);
}

Words LibraryFit::describe(const Gpu& gpu) const {
  const std::string target = Architecture::of(gpu.compute_capability).name();
  if (fit == Fit::cubin) return say("gpu-code.runs", {{"entry", entry}});
  if (fit == Fit::compiled) return say("gpu-code.compiled", {{"target", target}, {"entry", entry}});
  if (fit == Fit::ptx_too_new)
    return say("gpu-code.too-new",
               {{"target", target}, {"entry", entry}, {"version", *ptx_version}});
  // Name what most of it has, not the few fatbins that are built otherwise.
  const auto& most = *std::ranges::max_element(code->groups, {}, &FatbinGroup::bytes);
  const Words present = architectures_of(
      nvidia_product_of(library->name) ? *code : GpuCode{"", most.cubins, most.ptx});
  return say("gpu-code.none", {{"target", target}, {"present", present}});
}

bool LibraryFit::is_cudnn() const { return library_stem(library->name).starts_with("cudnn"); }

bool LibraryFit::predates_gpu() const {
  return role == LibraryRole::core && fit == Fit::compiled && library->version &&
         library->version->major() < (is_cudnn() ? 9 : 11);
}

FrameworkFit fit_of(const Facts& facts, const Framework& framework, const Gpu& gpu) {
  const auto cuda = driver_cuda(facts.machine->driver);
  const Target target{gpu.compute_capability, cuda ? newest_ptx_of(*cuda) : std::nullopt};
  FrameworkFit result;
  std::vector<FatbinGroup> own;
  for (const LoadPrediction* prediction : {&framework.on_import, &framework.on_gpu_use}) {
    for (const Library& library : prediction->libraries) {
      const GpuCode* code = find_by(facts.gpu_code, &GpuCode::path, library.path);
      if (code == nullptr || find_by(result.libraries, &LibraryFit::code, code) != nullptr)
        continue;
      const LibraryRole role = role_of(library, framework);
      // What an extension shares with its framework is judged there.
      if (!framework.needs.empty() && role != LibraryRole::own) continue;
      if (!shows_its_kernels(*code, role)) continue;
      const bool chooses = nvidia_product_of(library.name).has_value();
      result.libraries.insert(
          std::ranges::upper_bound(result.libraries, role, {}, &LibraryFit::role),
          {fit_of_groups(code->groups, target, chooses), &library, code, role});
      if (role == LibraryRole::own) append(own, code->groups);
    }
  }
  if (!own.empty()) result.own = fit_of_groups(own, target, false).fit;
  return result;
}

}  // namespace gpuvet

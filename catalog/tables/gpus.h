#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/version.h"
#include "core/facts/machine.h"

namespace gpuvet {

// The compute capability of "rtx3060" or "NVIDIA A100-SXM4-80GB".
std::optional<Version> capability_of_model(std::string_view name);

struct GpuGeneration {
  Version first_cuda;
  std::optional<Version> last_cuda;
  std::optional<int> last_driver_branch;
};
std::optional<GpuGeneration> generation_of(const Version& capability);

// Each of these gives nothing beyond the table's end.
std::optional<Version> cuda_of_driver_release(const Version& release);
std::optional<Version> newest_ptx_of(const Version& cuda);
std::optional<int> driver_branch_of(const Version& cuda);
std::optional<int> driver_branch_for_ptx(const Version& ptx);

// The driver's release, where one is known; the toolkit's stub is none.
std::optional<Version> driver_release(const Driver& driver);
// The newest CUDA that the driver has, as it says itself or else by its release.
std::optional<Version> driver_cuda(const Driver& driver);

// One GPU of each compute capability: that of --gpu, those that the driver lists, or else the
// adapters whose names are known.
std::vector<Gpu> gpus_in_question(const Machine& machine);
// "RTX 3060 (sm_86)".
std::string name_and_architecture(const Gpu& gpu);

}  // namespace gpuvet

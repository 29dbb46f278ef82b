#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.h"
#include "core/facts/machine.h"

// The published CUDA builds of PyTorch and Paddle.
namespace gpuvet {

GPUVET_ENUM(BuildOrigin, pypi, index, pytorch, conda_forge)

// A row of catalog/data/gpu_builds.txt.
struct BuildRow {
  std::string module;
  std::vector<Version> versions;
  Version cuda;
  Version oldest_python;
  Version newest_python;
  text::Strings cubins;
  std::vector<BuildOrigin> origins;
};

std::vector<BuildRow> build_rows(std::string_view module, Os os);

}  // namespace gpuvet

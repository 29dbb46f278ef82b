#pragma once

#include <string_view>

#include "catalog/tables/gpu_builds.h"
#include "diagnosis/remedies/remedy.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// A CUDA build of PyTorch or Paddle that exists.
struct KnownBuild {
  Version version;
  Version cuda;
  text::Strings cubins;
  BuildOrigin origin = BuildOrigin::pypi;

  bool is_conda() const {
    return origin == BuildOrigin::pytorch || origin == BuildOrigin::conda_forge;
  }
};

// conda's, where both it and pip have one of that name; null where neither has.
const Package* package_named(const Situation& situation, std::string_view name);

// The commands that put `build` in the place of the installed one.
Remedy commands_for(const Situation& situation, const Examined& framework, const KnownBuild& build);

}  // namespace gpuvet

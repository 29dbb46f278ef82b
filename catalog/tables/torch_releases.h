#pragma once

#include <optional>
#include <string>

#include "core/base/version.h"

namespace gpuvet {

// The releases that belong with one of PyTorch.
struct TorchRelease {
  Version torch;
  std::string torchvision;  // "0.20.1".
  std::string torchaudio;
  std::string triton;  // A series, such as "3.1"; empty where none is known.
};

// Nothing for a release that the table does not have: that is unknown, not wrong.
std::optional<TorchRelease> torch_release(const Version& torch);

}  // namespace gpuvet

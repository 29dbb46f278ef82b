#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/version.h"

namespace gpuvet {

// Those fatbins of a file that were built for the same architectures. The driver takes one entry
// of each fatbin, so a kernel runs only if its own fatbin has an entry that fits.
struct FatbinGroup {
  std::vector<std::string> cubins;     // "sm_86", "sm_90a".
  std::vector<std::string> ptx;        // "compute_90".
  std::optional<Version> ptx_version;  // Of the PTX language.
  std::uint64_t fatbins = 0;
  std::uint64_t bytes = 0;
  GPUVET_FIELDS(cubins, ptx, ptx_version, fatbins, bytes)
};

// The GPU code in one library.
struct GpuCode {
  std::string path;
  std::vector<std::string> cubins;  // Of all its fatbins, oldest first.
  std::vector<std::string> ptx;
  std::vector<FatbinGroup> groups;
  bool complete = true;  // False where a part could not be read; then nothing is concluded.
  GPUVET_FIELDS(path, cubins, ptx, groups, complete)
};

}  // namespace gpuvet

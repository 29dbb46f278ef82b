#pragma once

#include <optional>

#include "core/facts/gpu_code.h"
#include "platform/host.h"

namespace gpuvet {

// The fatbins of an ELF or PE file; nothing where it has none. Only headers are read, and those are
// never compressed. The result has no path.
std::optional<GpuCode> read_gpu_code(const PieceReader& file);
// Whether it has a section for them, which is quicker to tell.
bool holds_gpu_code(const PieceReader& file);

}  // namespace gpuvet

#pragma once

#include <optional>

#include "kernels/engine.h"
#include "kernels/workloads/gemm/matrices.h"

namespace gpuvet {

// Checks the whole of C in quadratic time. docs/method.md says what that guarantees.
std::optional<Mismatch> verify_gemm(const GemmMatrices& matrices);

}  // namespace gpuvet

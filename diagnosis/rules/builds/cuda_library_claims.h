#pragma once

#include <optional>

#include "diagnosis/claim.h"
#include "diagnosis/situation.h"

// Whether the CUDA runtime, cuBLAS and cuDNN that a CUDA build gets fit it and each other.
namespace gpuvet {

// Each is a suspicion until a step that uses the library fails.
Claims cuda_library_claims(const Situation& situation, const Examined& package);

// Of those, whether their major versions are the ones that it was built for.
std::optional<Claim> other_major_versions(const Situation& situation, const Examined& package);

}  // namespace gpuvet

#pragma once

#include <optional>

#include "diagnosis/claim.h"

// libcuda is absent, the wrong one, or refuses to start. Each may assume that those before it in
// driver_state.cpp found nothing.
namespace gpuvet::driver_causes {

std::optional<Claim> hang_or_crash(const Machine& machine);
std::optional<Claim> linux_library_under_wsl(const Machine& machine);
std::optional<Claim> stub_shadows_driver(const Machine& machine);
std::optional<Claim> stub_only(const Machine& machine);
std::optional<Claim> library_missing(const Machine& machine);
std::optional<Claim> library_does_not_load(const Machine& machine);
std::optional<Claim> version_mismatch(const Machine& machine);
std::optional<Claim> library_of_another_release(const Machine& machine);
std::optional<Claim> refused_to_start(const Machine& machine);

}  // namespace gpuvet::driver_causes

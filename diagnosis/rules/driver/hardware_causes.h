#pragma once

#include <optional>

#include "diagnosis/claim.h"

// No GPU is within reach of NVIDIA's driver. Each may assume that those before it in
// driver_state.cpp found nothing.
namespace gpuvet::driver_causes {

std::optional<Claim> held_by_another_driver(const Machine& machine);
std::optional<Claim> not_installed(const Machine& machine);
std::optional<Claim> module_not_loaded(const Machine& machine);
std::optional<Claim> other_vendor_only(const Machine& machine);
std::optional<Claim> container_without_gpu(const Machine& machine);
std::optional<Claim> no_gpu(const Machine& machine);
std::optional<Claim> hidden_by_variable(const Machine& machine);
std::optional<Claim> device_files_forbidden(const Machine& machine);

}  // namespace gpuvet::driver_causes

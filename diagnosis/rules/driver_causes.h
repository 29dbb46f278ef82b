#pragma once

// The parts of judge_driver. Each rule names one cause, and may assume that the rules before it
// in driver.cpp found nothing.

#include <optional>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/facts/machine.h"
#include "core/record/finding.h"

namespace gpuvet::driver_causes {

using Cause = std::optional<Finding>;

inline constexpr const char* gpu_check = "GPU";
inline constexpr const char* driver_check = "Driver";

// driver_facts.cpp
std::vector<Adapter> adapters_of(const Machine& machine, int vendor_id);
std::string describe(const Adapter& adapter);
const char* cuda_library_name(const Machine& machine);
bool was_run(const DriverLibrary& library);
bool is_stub(const Driver& driver);
// The driver release in the library's name. WSL's libcuda.so.1.1 names none.
std::optional<Version> release_of(const DriverLibrary& library);
// A later libcuda in the search order that is no stub.
std::optional<std::string> shadowed_driver(const Driver& driver);
// Neither library reached a kernel driver, as far as they were asked.
bool reached_nothing(const Driver& driver);
// Which file was taken and what it answered, as evidence.
text::Strings library_evidence(const DriverLibrary& library, const char* start_call);

// driver_hardware.cpp: no GPU is within reach of NVIDIA's driver.
Cause held_by_another_driver(const Machine& machine);
Cause not_installed(const Machine& machine);
Cause module_not_loaded(const Machine& machine);
Cause other_vendor_only(const Machine& machine);
Cause container_without_gpu(const Machine& machine);
Cause no_gpu(const Machine& machine);
Cause hidden_by_variable(const Machine& machine);
Cause device_files_forbidden(const Machine& machine);

// driver_library.cpp: libcuda is absent, the wrong one, or refuses to start.
Cause hang_or_crash(const Machine& machine);
Cause linux_library_under_wsl(const Machine& machine);
Cause stub_shadows_driver(const Machine& machine);
Cause stub_only(const Machine& machine);
Cause library_missing(const Machine& machine);
Cause library_does_not_load(const Machine& machine);
Cause version_mismatch(const Machine& machine);
Cause library_of_another_release(const Machine& machine);
Cause refused_to_start(const Machine& machine);

}  // namespace gpuvet::driver_causes

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnosis/claim.h"
#include "diagnosis/situation.h"

// What the driver's files and answers show.
namespace gpuvet {

std::vector<Adapter> adapters_of(const Machine& machine, int vendor_id);
Words adapter_name(const Adapter& adapter);
const char* cuda_library_name(const Machine& machine);
bool was_run(const DriverLibrary& library);
bool is_stub(const Driver& driver);
// The driver release in the library's name. WSL's libcuda.so.1.1 names none.
std::optional<Version> release_of(const DriverLibrary& library);
// A later libcuda in the search order that is no stub.
std::optional<std::string> shadowed_driver(const Driver& driver);
// Neither library reached a kernel driver, as far as they were asked.
bool reached_nothing(const Driver& driver);
// Which file was taken and what it answered.
Lines library_evidence(const DriverLibrary& library, const char* start_call);
Words status_evidence(const char* call, const DriverAnswer& answer);

// Makes `claim` one that keeps CUDA from starting, and so every CUDA build from the GPU.
Claim stopping_cuda(const Situation& situation, Claim claim);

}  // namespace gpuvet

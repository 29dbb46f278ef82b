#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/version.h"
#include "core/facts/outcome.h"
#include "core/facts/search.h"

namespace gpuvet {

struct Gpu {
  int index = 0;
  std::string name;
  std::uint64_t memory_bytes = 0;
  std::uint64_t free_bytes = 0;  // Zero where it is not known.
  Version compute_capability;
  std::string pci_address;
  GPUVET_FIELDS(index, name, memory_bytes, free_bytes, compute_capability, pci_address)
};

// What one of the driver's libraries answered when a worker loaded and started it.
struct DriverAnswer {
  std::string load_error;     // Set where the library did not load.
  std::optional<int> status;  // Of cuInit or nvmlInit.
  std::string status_name;
  std::string query_error;                // A call that failed after a good start.
  std::optional<Version> driver_version;  // NVML only.
  std::optional<Version> cuda_version;    // The newest CUDA that the driver runs.
  std::vector<Gpu> gpus;                  // NVML also lists those that CUDA is told to hide.
  bool simulated = false;
  WorkerRun worker;
  GPUVET_FIELDS(load_error, status, status_name, query_error, driver_version, cuda_version, gpus,
                simulated, worker)
};

// One of the driver's libraries, as the user's Python would find it.
struct DriverLibrary {
  std::optional<std::string> path;
  Search search;
  std::optional<Version> file_version;    // The driver release in its name or version resource.
  bool is_stub = false;                   // The toolkit's link-time stand-in, judged statically.
  std::vector<std::string> other_copies;  // Later in the search order.
  DriverAnswer answer;                    // Its worker is `skipped` unless the library was run.
  std::string found_by;                   // Words for `search`.
  GPUVET_FIELDS(path, found_by, search, file_version, is_stub, other_copies, answer)
};

struct Driver {
  std::optional<Version> kernel_version;  // Linux: of the loaded kernel module.
  bool has_device_files = false;          // Linux: /dev/nvidiaN, or /dev/dxg under WSL.
  std::vector<std::string> forbidden_device_files;
  DriverLibrary cuda;
  DriverLibrary nvml;
  std::optional<Gpu> assumed_gpu;          // --gpu.
  std::optional<Version> assumed_version;  // --driver.
  GPUVET_FIELDS(kernel_version, has_device_files, forbidden_device_files, cuda, nvml, assumed_gpu,
                assumed_version)

  // The question is about another machine.
  bool is_assumed() const { return assumed_gpu || assumed_version; }
  std::optional<Version> version() const {
    if (assumed_version) return assumed_version;
    if (nvml.answer.driver_version) return nvml.answer.driver_version;
    return kernel_version ? kernel_version : cuda.file_version;
  }
  // The driver started and offers a device.
  bool works() const { return cuda.answer.status == 0 && !cuda.answer.gpus.empty(); }
};

}  // namespace gpuvet

#include <nvml.h>

#include <array>
#include <cstring>

#include "tests/sim/board.h"
#include "tests/sim/settings.h"

using namespace gpuvet::sim;

struct nvmlDevice_st {};

namespace {

// What the driver keeps for itself.
constexpr std::size_t reserved_share = 16;

int starts = 0;
std::array<nvmlDevice_st, 64> devices;

void require_started() { require(starts > 0, "a call before nvmlInit"); }

unsigned gpu_behind(nvmlDevice_t device) {
  require_started();
  require(device >= devices.data() && device < devices.data() + gpu_count(), "not a device handle");
  return static_cast<unsigned>(device - devices.data());
}

nvmlReturn_t copy_text(const std::string& text, char* buffer, unsigned length) {
  if (text.size() >= length) return NVML_ERROR_INSUFFICIENT_SIZE;
  std::memcpy(buffer, text.c_str(), text.size() + 1);
  return NVML_SUCCESS;
}

}  // namespace

GPUVET_SIM_MARKER

nvmlReturn_t nvmlInit() {
  hang_or_abort_if_asked("nvml");
  const auto status = static_cast<nvmlReturn_t>(number_setting("NVML_STATUS", "0"));
  if (status == NVML_SUCCESS) ++starts;
  start_scrubbing();
  return status;
}

nvmlReturn_t nvmlShutdown() {
  require_started();
  --starts;
  return NVML_SUCCESS;
}

const char* nvmlErrorString(nvmlReturn_t status) {
  if (status == NVML_ERROR_LIB_RM_VERSION_MISMATCH) return "Driver/library version mismatch";
  return status == NVML_SUCCESS ? "Success" : "Unknown Error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  require_started();
  return copy_text(driver_version(), version, length);
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int* version) {
  *version = cuda_version();
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount(unsigned* count) {
  require_started();
  *count = gpu_count();
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* device) {
  require_started();
  if (index >= static_cast<unsigned>(gpu_count())) return NVML_ERROR_INVALID_ARGUMENT;
  *device = &devices.at(index);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned* index) {
  *index = gpu_behind(device);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned length) {
  gpu_behind(device);
  return copy_text(gpu_name(), name, length);
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  gpu_behind(device);
  const std::size_t used =
      std::min<std::size_t>(memory_bytes(), memory_bytes() / reserved_share + others_bytes());
  *memory = {.total = memory_bytes(), .free = memory_bytes() - used, .used = used};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int* major, int* minor) {
  gpu_behind(device);
  *major = compute_capability() / 10;
  *minor = compute_capability() % 10;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  *pci = {.bus = pci_bus(gpu_behind(device))};
  std::snprintf(pci->busId, sizeof pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT,
                NVML_DEVICE_PCI_BUS_ID_FMT_ARGS(pci));
  return NVML_SUCCESS;
}

// libcuda: starting up, devices, contexts and events. It exports only the versions of each
// symbol that old drivers have.

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>

#include "tests/sim/board.h"
#include "tests/sim/context.h"
#include "tests/sim/settings.h"

#undef cuDevicePrimaryCtxRelease
#undef cuEventElapsedTime

using namespace gpuvet::sim;

namespace {

// A handle is not an ordinal here, which shows up code that takes one for the other.
constexpr CUdevice first_handle = 100;

bool started = false;
std::map<CUdevice, CUctx_st> primaries;
// The board has room for one context of a process.
CUcontext posted = nullptr;

std::vector<unsigned> visible_gpus() {
  std::vector<unsigned> gpus;
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  for (int gpu = 0; list == nullptr && gpu < gpu_count(); ++gpu) gpus.push_back(gpu);
  std::istringstream entries(list == nullptr ? "" : list);
  for (int gpu = 0; entries >> gpu && gpu >= 0 && gpu < gpu_count(); entries.ignore()) {
    gpus.push_back(gpu);
  }
  return gpus;
}

void require_started() { require(started, "a call before cuInit"); }

unsigned gpu_behind(CUdevice device) {
  require_started();
  require(device >= first_handle && device < first_handle + gpu_count(), "not a device handle");
  return device - first_handle;
}

// At the defaults, the peaks are 10,240 GFLOP/s and 512 GB/s. Empty where the driver is too old.
std::optional<int> attribute_of(CUdevice_attribute attribute) {
  const int sm = compute_capability();
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return sm / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return sm % 10;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
      return number_setting("L2_BYTES", "16384");
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return number_setting("MULTIPROCESSORS", sm == 60 || (sm >= 70 && sm <= 80) ? "80" : "40");
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
      return 1000 * number_setting("RATED_MHZ", "1000");
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
      return 8'000'000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
      return number_setting("BUS_BITS", "256");
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO:
      return number_setting("F32_TO_F64", "2");
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
      return number_setting("INTEGRATED", "0");
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
      return cuda_version() < 11020 ? std::nullopt : std::optional<int>(has_pools());
    default:
      end_process("simulator violation: an attribute that is not simulated");
  }
}

void require_event(CUevent event) {
  require(std::ranges::any_of(current_context().events,
                              [event](const CUevent_st& made) { return &made == event; }),
          "not an event");
}

}  // namespace

CUctx_st& gpuvet::sim::primary_context(CUdevice device) {
  gpu_behind(device);
  return primaries[device];
}

CUctx_st& gpuvet::sim::live_context(CUcontext context) {
  const auto is_it = [context](const auto& entry) { return &entry.second == context; };
  require(std::ranges::any_of(primaries, is_it) && context->references > 0, "not a context");
  return *context;
}

GPUVET_SIM_MARKER

CUresult cuInit(unsigned flags) {
  require(flags == 0, "cuInit takes no flags");
  hang_or_abort_if_asked("init");
  const auto status = static_cast<CUresult>(number_setting("INIT_STATUS", "0"));
  if (status != CUDA_SUCCESS) return status;
  started = !visible_gpus().empty();
  return started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int* version) {
  *version = cuda_version();
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult status, const char** name) {
#define NAMED(status) \
  {                   \
    status, #status   \
  }
  static const std::map<CUresult, const char*> names{
      NAMED(CUDA_SUCCESS),
      NAMED(CUDA_ERROR_INVALID_VALUE),
      NAMED(CUDA_ERROR_OUT_OF_MEMORY),
      NAMED(CUDA_ERROR_NO_DEVICE),
      NAMED(CUDA_ERROR_INVALID_DEVICE),
      NAMED(CUDA_ERROR_INVALID_PTX),
      NAMED(CUDA_ERROR_UNSUPPORTED_PTX_VERSION),
      NAMED(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED),
      NAMED(CUDA_ERROR_NOT_SUPPORTED),
      NAMED(CUDA_ERROR_NOT_FOUND),
      NAMED(CUDA_ERROR_NOT_READY),
      NAMED(CUDA_ERROR_LAUNCH_FAILED),
      NAMED(CUDA_ERROR_SYSTEM_NOT_READY),
      NAMED(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH),
      NAMED(CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE),
      NAMED(CUDA_ERROR_UNKNOWN),
  };
  const auto found = names.find(status);
  *name = found == names.end() ? nullptr : found->second;
  return *name == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  require_started();
  *count = static_cast<int>(visible_gpus().size());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  require_started();
  const auto gpus = visible_gpus();
  if (static_cast<std::size_t>(ordinal) >= gpus.size()) return CUDA_ERROR_INVALID_DEVICE;
  *device = first_handle + static_cast<int>(gpus[ordinal]);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  gpu_behind(device);
  std::snprintf(name, length, "%s", gpu_name().c_str());
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  gpu_behind(device);
  *bytes = memory_bytes();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  gpu_behind(device);
  const std::optional<int> known = attribute_of(attribute);
  if (!known) return CUDA_ERROR_INVALID_VALUE;
  *value = *known;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* address, int length, CUdevice device) {
  std::snprintf(address, length, "0000:%02X:00.0", pci_bus(gpu_behind(device)));
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  CUctx_st& primary = primary_context(device);
  require(setting("FAULT", "") != "no-context", "a context where none is allowed");
  ++primary.references;
  if (posted == nullptr) {
    posted = &primary;
    post_context(gpu_behind(device));
  }
  *context = &primary;
  return CUDA_SUCCESS;
}

extern "C" CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  CUctx_st& primary = primary_context(device);
  require(primary.references > 0, "releasing what is not retained");
  if (--primary.references > 0) return CUDA_SUCCESS;
  primary.require_no_leaks();
  primary = {};
  if (posted == &primary) {
    posted = nullptr;
    withdraw_context();
  }
  if (is_current(&primary)) set_current_context(nullptr);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  require_started();
  set_current_context(context == nullptr ? nullptr : &live_context(context));
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  require(flags == CU_EVENT_DEFAULT, "a kind of event that is not simulated");
  *event = &current_context().events.emplace_back();
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  require_event(event);
  current_context().drain();
  current_context().events.remove_if([event](const CUevent_st& made) { return &made == event; });
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  require_event(event);
  require_default_stream(stream);
  current_context().record(event);
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  require_event(event);
  return event->recorded ? current_context().drain() : CUDA_SUCCESS;
}

extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  require_event(start);
  require_event(end);
  require(start->recorded && end->recorded, "the time of an event that was never recorded");
  if (!start->reached_at || !end->reached_at) return CUDA_ERROR_NOT_READY;
  *milliseconds = static_cast<float>(1e3 * (*end->reached_at - *start->reached_at));
  return CUDA_SUCCESS;
}

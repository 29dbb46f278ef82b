#include "harness/workers/driver_probe.h"

#include "core/base/json.h"
#include "core/base/lists.h"
#include "harness/workers/worker.h"
#include "platform/vendor/cuda.h"
#include "platform/vendor/nvml.h"

namespace gpuvet {
namespace {

// Each message is the whole answer so far.
void send(const DriverAnswer& answer) { send_message(json::encode(answer)); }

template <class Api>
std::optional<Api> load(std::string_view path, DriverAnswer& answer) {
  const auto api = load_function_table<Api>(std::string(path));
  if (api) {
    answer.simulated = api->simulated;
  } else {
    answer.load_error = api.error().message;
  }
  send(answer);
  return api ? std::optional(*api) : std::nullopt;
}

template <class Api>
bool record_start(const Api& api, int status, DriverAnswer& answer) {
  answer.status = status;
  answer.status_name = api.status_name(status);
  send(answer);
  return status == 0;
}

std::optional<Version> cuda_version_from(const VendorFunction<int(int*)>& function) {
  int encoded = 0;
  if (function(&encoded) != 0 || encoded <= 0) return std::nullopt;
  return Version::from_cuda(encoded);
}

// One GPU that cannot be asked does not hide the others.
template <class Count, class Api>
void list_gpus(const Api& api, DriverAnswer& answer) {
  Count count = 0;
  const Status counted = api.check(api.device_count.symbol, api.device_count(&count));
  if (!counted) answer.query_error = counted.error().message;
  send(answer);
  for (int index = 0; counted && index < static_cast<int>(count); ++index) {
    if (const auto gpu = describe_gpu(api, index)) {
      answer.gpus.push_back(*gpu);
    } else {
      answer.query_error = "GPU " + std::to_string(index) + ": " + gpu.error().message;
    }
    send(answer);
  }
}

void query(DriverLibrary& library, std::string_view worker, double timeout_seconds) {
  if (!library.path) return;
  DriverAnswer answer;
  const auto keep = [&answer](std::string_view message) {
    answer = json::decode<DriverAnswer>(message).value_or(answer);
  };
  const WorkerRun run = run_worker({.arguments = own_worker(worker),
                                    .input = *library.path,
                                    .timeout_seconds = timeout_seconds,
                                    .on_message = keep});
  library.answer = answer;
  library.answer.worker = run;
}

// CUDA tells free memory only to a context. A MIG slice shares its card's address but not its
// name, and has less memory than the card.
void copy_free_memory(Driver& driver) {
  for (Gpu& gpu : driver.cuda.answer.gpus) {
    const Gpu* same = find_by(driver.nvml.answer.gpus, &Gpu::pci_address, gpu.pci_address);
    if (same != nullptr && !gpu.pci_address.empty() && same->name == gpu.name) {
      gpu.free_bytes = std::min(same->free_bytes, gpu.memory_bytes);
    }
  }
}

}  // namespace

void query_driver(Driver& driver, double timeout_seconds) {
  query(driver.cuda, "cuda-driver", timeout_seconds);
  query(driver.nvml, "nvml", timeout_seconds);
  copy_free_memory(driver);
}

Status cuda_driver_worker(std::string_view path) {
  DriverAnswer answer;
  const auto api = load<cuda::Api>(path, answer);
  if (!api) return Done{};
  // This is the one call that works before cuInit, and after it has failed.
  answer.cuda_version = cuda_version_from(api->driver_version);
  send(answer);
  if (record_start(*api, api->init(0), answer)) list_gpus<int>(*api, answer);
  return Done{};
}

Status nvml_worker(std::string_view path) {
  DriverAnswer answer;
  const auto api = load<nvml::Api>(path, answer);
  if (!api || !record_start(*api, api->init(), answer)) return Done{};
  answer.driver_version = nvml::driver_version(*api);
  answer.cuda_version = cuda_version_from(api->cuda_version);
  list_gpus<unsigned>(*api, answer);
  api->shut_down();
  return Done{};
}

}  // namespace gpuvet

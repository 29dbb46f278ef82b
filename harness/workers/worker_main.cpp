#include "harness/workers/worker_main.h"

#include <map>
#include <string>

#include "core/base/result.h"
#include "harness/bench/backend_worker.h"
#include "harness/watch/gpu_feed.h"
#include "harness/workers/driver_probe.h"
#include "harness/workers/worker.h"
#include "platform/console.h"

namespace gpuvet {

void worker_main(std::string_view name) {
  const std::map<std::string_view, Status (*)(std::string_view request)> workers{
      {backend_worker_name, backend_worker},   {roof_worker_name, roof_worker},
      {"cuda-driver", cuda_driver_worker},     {"nvml", nvml_worker},
      {"nvml-activity", nvml_activity_worker}, {"gpu-counters", gpu_counters_worker},
  };

  const auto worker = workers.find(name);
  const Status status = worker == workers.end() ? Error{"no worker is named " + std::string(name)}
                                                : worker->second(read_standard_input());
  if (!status) {
    (void)write_stream(Stream::err, status.error().message + "\n");
    exit_now(2);
  }
  send_done();
  exit_now(0);
}

}  // namespace gpuvet

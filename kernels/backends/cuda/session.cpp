#include "kernels/backends/cuda/session.h"

#include <algorithm>

#include "platform/vendor/cuda_memory.h"

namespace gpuvet::cuda {
namespace {

constexpr int max_spans = 16;
// Sweeps that keep the GPU busy while the first launches are queued, so that it never waits for
// the host between two events.
constexpr int lead_in_sweeps = 8;

}  // namespace

Result<std::shared_ptr<Session>> Session::open(const BackendRequest& request) {
  auto context = Context::open(request.driver, request.device, request.wddm_nvml);
  if (!context) return context.error();
  return std::make_shared<Session>(*std::move(context));
}

BackendDescription Session::describe(std::string implementation) const {
  const bool tells_memory = context_.free_bytes_by_cuda() > 0;
  return {.implementation = std::move(implementation),
          .device_name = context_.gpu().name,
          .free_device_bytes = tells_memory ? std::optional(context_.free_bytes()) : std::nullopt,
          .simulated = api().simulated};
}

Status Session::upload(const Tensor& from, DeviceBuffer& to) const {
  if (!to) {
    auto buffer = context_.allocate(from.bytes());
    if (!buffer) return buffer.error();
    to = *std::move(buffer);
  }
  return api().call(api().copy_to_device, address_of(to), from.data(), from.bytes());
}

Status Session::download(const DeviceBuffer& from, const Tensor& to) const {
  return api().call(api().copy_to_host, to.data(), address_of(from), to.bytes());
}

Status Session::start() {
  while (events_.size() < std::size_t{2} * max_spans) {
    auto event = create_owned(api(), api().create_event, api().destroy_event, 0U);
    if (!event) return event.error();
    events_.push_back(*std::move(event));
  }
  cache_bytes_ = std::max(context_.attribute(attribute_l2_cache_bytes), 1 << 12);
  auto sweep = context_.allocate(2 * cache_bytes_);
  if (!sweep) return sweep.error();
  sweep_ = *std::move(sweep);
  const auto empty_spans = run_spans(max_spans, 0, {});
  if (!empty_spans) return empty_spans.error();
  event_seconds_ = std::ranges::min(*empty_spans);
  return Done{};
}

Status Session::sweep_cache(int times) const {
  Status status = Done{};
  for (int sweep = 0; status && sweep < times; ++sweep) {
    status = api().call(api().fill_bytes, address_of(sweep_), std::uint8_t{0}, 2 * cache_bytes_,
                        nullptr);
  }
  return status;
}

// Each span follows a sweep, and has `repeats` calls between two events.
Result<std::vector<double>> Session::run_spans(int spans, int repeats,
                                               const std::function<Status()>& enqueue) {
  const auto event = [this](int index) { return events_[index].get(); };
  Status status = sweep_cache(lead_in_sweeps);
  for (int span = 0; status && span < spans; ++span) {
    status = sweep_cache(1);
    if (status) status = api().call(api().record_event, event(2 * span), nullptr);
    for (int done = 0; status && done < repeats; ++done) status = enqueue();
    if (status) status = api().call(api().record_event, event(2 * span + 1), nullptr);
  }
  if (status) status = api().call(api().wait_for_event, event(2 * spans - 1));
  std::vector<double> seconds;
  for (int span = 0; status && span < spans; ++span) {
    float milliseconds = 0;
    status =
        api().call(api().elapsed_milliseconds, &milliseconds, event(2 * span), event(2 * span + 1));
    seconds.push_back(milliseconds / 1e3);
  }
  if (!status) return status.error();
  return seconds;
}

Result<double> Session::time_spans(int spans, int repeats, const std::function<Status()>& enqueue) {
  const auto taken = run_spans(spans, repeats, enqueue);
  if (!taken) return taken.error();
  double seconds = 0;
  // Events resolve half a microsecond, so the correction alone must never decide a rate.
  for (const double span : *taken) seconds += std::max(span - event_seconds_, span / 2);
  return seconds;
}

Result<double> Session::time(int repeats, std::uint64_t bytes,
                             const std::function<Status()>& enqueue) {
  if (!sweep_) {
    if (const Status started = start(); !started) return started.error();
  }
  // Beyond twice its size, the cache has lost the start of the data by the time the end is read.
  if (bytes > 2 * cache_bytes_) return time_spans(1, repeats, enqueue);
  double seconds = 0;
  for (int left = repeats; left > 0; left -= max_spans) {
    const auto taken = time_spans(std::min(left, max_spans), 1, enqueue);
    if (!taken) return taken.error();
    seconds += *taken;
  }
  return seconds;
}

std::uint64_t allowed_bytes(const Context& context, const BackendRequest& request) {
  const auto share = static_cast<std::uint64_t>(static_cast<double>(context.free_bytes()) *
                                                std::min(request.memory_share, 1.0));
  // An integrated GPU's memory is the host's, and counts against a container's limit.
  const bool shared = context.attribute(attribute_integrated) != 0 && request.host_bytes != 0;
  return shared ? std::min(share, request.host_bytes) : share;
}

}  // namespace gpuvet::cuda

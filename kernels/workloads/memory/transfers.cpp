#include "kernels/workloads/memory/transfers.h"

#include <fmt/core.h>

#include "kernels/workloads/memory/allocator.h"

namespace gpuvet::cuda {
namespace {

Result<CopyEnd> pinned_end(const Api& api, const TransferApi& transfers, std::size_t bytes,
                           const std::shared_ptr<ThreadTeam>& team) {
  void* memory = nullptr;
  if (const Status made = api.call(transfers.pin, &memory, bytes, 0U); !made) {
    return Error{fmt::format("{} for {}", made.error().message, text::bytes(bytes))};
  }
  return host_end({static_cast<std::byte*>(memory), bytes},
                  std::shared_ptr<void>(memory, transfers.unpin), team);
}

// The driver copies pageable memory through a pinned buffer of its own, and the caller waits.
Status send(const Api& api, const TransferApi& transfers, BusCopy copy, std::byte* host,
            Address device) {
  if (copy.pinned) {
    return copy.to_device ? api.call(transfers.queue_up, device, host, copy.bytes, nullptr)
                          : api.call(transfers.queue_down, host, device, copy.bytes, nullptr);
  }
  return copy.to_device ? api.call(api.copy_to_device, device, host, copy.bytes)
                        : api.call(api.copy_to_host, host, device, copy.bytes);
}

}  // namespace

Result<Prepared> bus_copy(const BasicKernels& gpu, const BackendRequest& request, BusCopy copy) {
  if (const std::uint64_t allowed = allowed_host_bytes(request); copy.bytes > allowed) {
    return skipped_for_memory(copy.bytes, allowed, "host memory");
  }
  const auto transfers = load_function_table<TransferApi>(request.driver);
  if (!transfers) return skipped(transfers.error().message);
  const auto team = std::make_shared<ThreadTeam>(1);
  const auto host = copy.pinned ? pinned_end(gpu.api(), *transfers, copy.bytes, team)
                                : pageable_end(copy.bytes, team);
  if (!host) return host.error();
  const auto device = device_end(gpu, copy.bytes);
  if (!device) return device.error();

  const auto run = [&gpu, table = *transfers, copy, on_host = host->region.data(),
                    on_device = address_of(device->region)](int repeats) {
    return gpu.session().time(repeats, copy.bytes,
                              [&] { return send(gpu.api(), table, copy, on_host, on_device); });
  };
  return Prepared{.operation = copy.to_device ? copy_operation(*host, *device, run)
                                              : copy_operation(*device, *host, run)};
}

// Makes the peer's context current for as long as it lives.
class Peer::Visit {
 public:
  explicit Visit(const Peer& peer) : home_(peer.home_.context()) {
    home_.api().set_context(peer.other_->context().handle());
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { home_.api().set_context(home_.handle()); }

 private:
  const Context& home_;
};

Result<std::shared_ptr<Peer>> Peer::open(const BasicKernels& home, BackendRequest request,
                                         int index) {
  request.device = index;
  auto other = BasicKernels::open(request);
  home.api().set_context(home.context().handle());
  if (!other) return Error{fmt::format("GPU {} does not start: {}", index, other.error().message)};
  return std::make_shared<Peer>(home, *std::move(other), index);
}

Peer::~Peer() {
  const Visit visit(*this);
  other_ = nullptr;
}

Result<CopyEnd> Peer::far_end(std::size_t bytes, const TransferApi& transfers) const {
  const Visit making(*this);
  auto made = device_end(*other_, bytes);
  if (!made) return made.error();
  const std::shared_ptr<CopyEnd> end(new CopyEnd(*std::move(made)), [this](const CopyEnd* old) {
    const Visit visit(*this);
    delete old;
  });
  // The copy runs in the home GPU's stream, which does not wait for this one's.
  const auto write = [this, end, wait = transfers.wait](std::uint64_t seed) -> Status {
    const Visit visit(*this);
    if (Status written = end->write(seed); !written) return written;
    return other_->api().call(wait, nullptr);
  };
  const auto check = [this, end](std::uint64_t seed) {
    const Visit visit(*this);
    return end->check(seed);
  };
  return CopyEnd{end->region, write, check};
}

// Both ways, for as long as the result lives.
Result<std::shared_ptr<void>> Peer::grant_access(const TransferApi& transfers) const {
  CUctx_st* const here = home_.context().handle();
  CUctx_st* const there = other_->context().handle();
  const std::shared_ptr<void> access(there, [=, this, disable = transfers.disable_peer](void*) {
    disable(there);
    const Visit visit(*this);
    disable(here);
  });
  Status status = home_.api().call(transfers.enable_peer, there, 0U);
  if (status) {
    const Visit visit(*this);
    status = home_.api().call(transfers.enable_peer, here, 0U);
  }
  if (!status) return status.error();
  return access;
}

Result<Prepared> Peer::copy(const BackendRequest& request, std::size_t bytes, bool direct) const {
  const auto transfers = load_function_table<TransferApi>(request.driver);
  if (!transfers) return skipped(transfers.error().message);
  const std::uint64_t allowed = [&] {
    const Visit visit(*this);
    return allowed_bytes(other_->context(), request);
  }();
  if (bytes > allowed) {
    return skipped_for_memory(bytes, allowed, fmt::format("GPU {}'s memory", index_));
  }

  std::shared_ptr<void> access;
  if (direct) {
    int reaches = 0;
    transfers->can_reach_peer(&reaches, home_.context().device(), other_->context().device());
    if (reaches == 0)
      return skipped(fmt::format("the driver offers no peer access to GPU {}", index_));
    const auto granted = grant_access(*transfers);
    if (!granted) return skipped(granted.error().message);
    access = *granted;
  }
  const auto from = device_end(home_, bytes);
  if (!from) return from.error();
  const auto to = far_end(bytes, *transfers);
  if (!to) return to.error();

  const auto run = [this, access, queue = transfers->queue_across, bytes,
                    source = address_of(from->region),
                    target = address_of(to->region)](int repeats) {
    return home_.session().time(repeats, bytes, [&] {
      return home_.api().call(queue, target, other_->context().handle(), source,
                              home_.context().handle(), bytes, nullptr);
    });
  };
  return Prepared{.operation = copy_operation(*from, *to, run)};
}

}  // namespace gpuvet::cuda

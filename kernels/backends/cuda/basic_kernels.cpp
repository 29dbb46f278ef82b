#include "kernels/backends/cuda/basic_kernels.h"

#include <array>
#include <limits>

#include "embedded/basic_ptx.h"
#include "kernels/backends/cuda/basic_launch.h"

namespace gpuvet::cuda {
namespace {

using namespace cuda_basic;

// Even across a single PCIe lane, a launch then ends before Windows' watchdog.
constexpr std::size_t max_launch_bytes = 256 * mebibyte;

unsigned words_in(Region region) { return static_cast<unsigned>(region.size() / 8); }

}  // namespace

Result<std::shared_ptr<BasicKernels>> BasicKernels::open(const BackendRequest& request) {
  auto session = Session::open(request);
  if (!session) return session.error();
  auto kernels = std::make_shared<BasicKernels>(*std::move(session));
  if (const Status started = kernels->start(); !started) return started.error();
  return kernels;
}

Status BasicKernels::start() {
  auto module = load_module(api(), embedded::basic_ptx_bytes);
  if (!module) return module.error();
  module_ = *std::move(module);
  for (const auto& [kernel, name] : {std::pair{&fma_, "gpuvet_fma"},
                                     {&copy_, "gpuvet_copy"},
                                     {&fill_, "gpuvet_fill"},
                                     {&check_, "gpuvet_check"}}) {
    const auto found = find_kernel(api(), module_, name);
    if (!found) return found.error();
    *kernel = *found;
  }
  auto report = context().allocate(sizeof(CheckReport));
  if (!report) return report.error();
  report_ = *std::move(report);
  return Done{};
}

template <class... Parameters>
Status BasicKernels::launch(CUfunc_st* kernel, std::size_t bytes, std::size_t block_bytes,
                            Parameters... parameters) const {
  if (bytes > max_launch_bytes) return Error{text::bytes(bytes) + " are too many for one launch"};
  const auto blocks = static_cast<unsigned>((bytes + block_bytes - 1) / block_bytes);
  std::array pointers{static_cast<void*>(&parameters)...};
  return api().call(api().launch, kernel, blocks, 1U, 1U, block_threads, 1U, 1U, 0U, nullptr,
                    pointers.data(), nullptr);
}

Status BasicKernels::fma(Region sums, int rounds) const {
  return launch(fma_, sums.size(), block_threads * sizeof(float), address_of(sums), 1.0F, 1.0F,
                rounds);
}

Status BasicKernels::copy(Region from, Region to) const {
  return launch(copy_, from.size(), copy_block_bytes, address_of(from), address_of(to));
}

Status BasicKernels::fill(Region region, std::uint64_t seed) const {
  return launch(fill_, region.size(), pattern_block_bytes, address_of(region), words_in(region),
                seed);
}

Status BasicKernels::enqueue_check(Region region, std::uint64_t seed) const {
  return launch(check_, region.size(), pattern_block_bytes, address_of(region), words_in(region),
                seed, address_of(report_));
}

Verification BasicKernels::check(Region region, std::uint64_t seed) const {
  constexpr auto none = std::numeric_limits<unsigned long long>::max();
  CheckReport report{.wrong_word = none, .seed = ~seed};
  Status status = api().call(api().copy_to_device, address_of(report_), &report, sizeof report);
  if (status) status = enqueue_check(region, seed);
  if (status) status = api().call(api().copy_to_host, &report, address_of(report_), sizeof report);
  if (!status) return status.error();
  if (report.seed == seed && report.wrong_word == none) return std::optional<Mismatch>();
  if (report.seed != seed || report.wrong_word >= words_in(region)) {
    return std::optional(Mismatch{.detail = "the kernel that checks memory left no valid report"});
  }
  std::uint64_t found = 0;
  status = api().call(api().copy_to_host, &found, address_of(region) + report.wrong_word * 8,
                      sizeof found);
  if (!status) return status.error();
  return std::optional(wrong_word(seed, report.wrong_word, found));
}

Result<double> BasicKernels::time_reading(Region region, std::uint64_t seed) const {
  return session_->time(1, std::numeric_limits<std::uint64_t>::max(),
                        [&] { return enqueue_check(region, seed); });
}

bool BasicKernels::has_failed() const {
  CheckReport report{};
  return api().copy_to_host(&report, address_of(report_), sizeof report) != success;
}

Result<CopyEnd> device_end(const BasicKernels& gpu, std::size_t bytes) {
  auto buffer = gpu.context().allocate(bytes);
  if (!buffer) return buffer.error();
  const std::shared_ptr<std::byte> owner = *std::move(buffer);
  const Region region(owner.get(), bytes);
  return CopyEnd{region,
                 [&gpu, owner, region](std::uint64_t seed) { return gpu.fill(region, seed); },
                 [&gpu, owner, region](std::uint64_t seed) { return gpu.check(region, seed); }};
}

Result<std::unique_ptr<Operation>> device_copy(const BasicKernels& gpu, std::size_t bytes) {
  auto from = device_end(gpu, bytes);
  if (!from) return from.error();
  auto to = device_end(gpu, bytes);
  if (!to) return to.error();
  const auto run = [&gpu, source = from->region, target = to->region](int repeats) {
    return gpu.session().time(repeats, 2 * source.size(), [&] { return gpu.copy(source, target); });
  };
  return copy_operation(*std::move(from), *std::move(to), run);
}

}  // namespace gpuvet::cuda

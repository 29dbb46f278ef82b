#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernels/backends/cuda/cudnn_problem.h"
#include "kernels/backends/cuda/started_library.h"
#include "kernels/workloads/conv/conv_backends.h"
#include "kernels/workloads/conv/operation.h"

namespace gpuvet {
namespace {

using cudnn::AlgorithmResult;
using cudnn::Problem;

using Cudnn = cuda::StartedLibrary<cudnn::Api, cudnnContext>;

class CudnnConv final : public ConvOperation {
 public:
  CudnnConv(std::shared_ptr<Cudnn> library, Problem problem, ConvTensors all)
      : ConvOperation(std::move(all)), library_(std::move(library)), problem_(std::move(problem)) {}

  // Takes the best algorithm that fits and runs, as frameworks do. Returns its name, which is empty
  // where cuDNN has none.
  Result<std::string> choose(std::size_t workspace_limit) {
    if (const Status made = allocate_tensors(); !made) return made.error();
    const auto candidates = list_candidates(workspace_limit);
    if (!candidates) return candidates.error();
    for (const AlgorithmResult& candidate : *candidates) {
      const auto usable = try_out(candidate, workspace_limit);
      if (!usable) return usable.error();
      if (!*usable) continue;
      set_arithmetic(problem_.arithmetic_of(algorithm_));
      return problem_.name_of(algorithm_);
    }
    if (failure_) return *failure_;
    return std::string();
  }

  bool lacked_memory() const { return lacked_memory_; }

  Result<double> run(int repeats) override {
    return session().time(repeats, tensors().conv.bytes(), [this] { return check(enqueue()); });
  }

 private:
  cuda::Session& session() const { return *library_->session; }
  cudnn::Handle handle() const { return library_->handle.get(); }
  VendorCall enqueue() const { return problem_.enqueue(handle(), algorithm_, buffers_); }
  Status check(const VendorCall& call) const {
    return library_->api.check(call.symbol, call.status);
  }

  // A failure is reported only if no later algorithm works.
  bool succeeded(const VendorCall& call) {
    if (call.status == cudnn::success) return true;
    if (cudnn::lacks_memory(call.status)) {
      lacked_memory_ = true;
    } else if (!cudnn::lacks_kernel(call.status) && !failure_) {
      failure_ = check(call).error();
    }
    return false;
  }

  Status allocate_tensors() {
    for (std::size_t role = 0; role < memory_.size(); ++role) {
      auto buffer = session().context().allocate(tensors().by_role[role].bytes());
      if (!buffer) return buffer.error();
      memory_[role] = *std::move(buffer);
      buffers_.by_role[role] = memory_[role].get();
    }
    return Done{};
  }

  Status resize_workspace(std::size_t bytes) {
    workspace_.reset();
    if (bytes > 0) {
      auto buffer = session().context().allocate(bytes);
      if (!buffer) return buffer.error();
      workspace_ = *std::move(buffer);
    }
    buffers_.workspace = workspace_.get();
    buffers_.workspace_bytes = bytes;
    return Done{};
  }

  Result<std::vector<AlgorithmResult>> list_candidates(std::size_t workspace_limit) {
    const bool searched = tensors().conv.tuning == ConvTuning::searched;
    if (searched) {
      std::size_t most = 0;
      for (int algorithm = 0; algorithm < problem_.algorithm_count(); ++algorithm) {
        std::size_t bytes = 0;
        const bool told = problem_.workspace(handle(), algorithm, bytes).status == cudnn::success;
        if (told && bytes <= workspace_limit) most = std::max(most, bytes);
      }
      if (const Status made = resize_workspace(most); !made) return made.error();
    }
    std::vector<AlgorithmResult> results;
    const VendorCall listed =
        searched ? problem_.search(handle(), buffers_, results) : problem_.rank(handle(), results);
    succeeded(listed);
    std::erase_if(results,
                  [&](const auto& one) { return !succeeded({listed.symbol, one.status}); });
    return results;
  }

  Result<bool> try_out(const AlgorithmResult& candidate, std::size_t workspace_limit) {
    const auto math = problem_.math_for(candidate.math);
    if (!math) return false;
    if (const Status set = problem_.set_math(*math); !set) return set.error();
    std::size_t bytes = 0;
    if (!succeeded(problem_.workspace(handle(), candidate.algorithm, bytes))) return false;
    bytes = std::max(bytes, candidate.workspace_bytes);
    if (bytes > workspace_limit) {
      lacked_memory_ = true;
      return false;
    }
    if (const Status made = resize_workspace(bytes); !made) return made.error();
    algorithm_ = candidate.algorithm;
    // cuDNN lists some algorithms that it then refuses. The first call also loads their kernels.
    bool ran = false;
    const auto waited = session().time(1, tensors().conv.bytes(), [&] {
      ran = succeeded(enqueue());
      return Status(Done{});
    });
    if (!waited) return waited.error();
    return ran;
  }

  Status send() override {
    Status sent = Done{};
    for (std::size_t role = 0; sent && role < memory_.size(); ++role) {
      sent = session().upload(tensors().by_role[role], memory_[role]);
    }
    return sent;
  }

  Status fetch() override {
    const auto role = static_cast<std::size_t>(tensors().conv.output());
    return session().download(memory_[role], tensors().output());
  }

  std::shared_ptr<Cudnn> library_;
  Problem problem_;
  std::array<cuda::DeviceBuffer, 3> memory_;
  cuda::DeviceBuffer workspace_;
  cudnn::Buffers buffers_;
  int algorithm_ = 0;
  std::optional<Error> failure_;
  bool lacked_memory_ = false;
};

// Empty where this cuDNN and this GPU have it.
std::string why_not(const Cudnn& library, const Conv& conv) {
  if (conv.tuning == ConvTuning::own_layout) return "cuDNN does not choose layouts";
  if (conv.dtype != Dtype::tf32 && conv.dtype != Dtype::bf16) return "";
  const Version needed = conv.dtype == Dtype::tf32 ? Version{8, 0} : Version{8, 1};
  if (library.release < needed) {
    return fmt::format("{} needs cuDNN {}, and this is {}", name_of(conv.dtype), needed.str(),
                       library.release.str());
  }
  if (library.capability().major() >= 8) return "";
  return fmt::format("{} needs compute capability 8.0, and this GPU has {}", name_of(conv.dtype),
                     library.capability().str());
}

Result<Prepared> prepare(const std::shared_ptr<Cudnn>& library, const BackendRequest& request,
                         const Conv& conv) {
  if (std::string reason = why_not(*library, conv); !reason.empty()) {
    return skipped(std::move(reason));
  }
  const std::uint64_t allowed = allowed_bytes(library->session->context(), request);
  auto problem = Problem::describe(library->api, library->release, conv);
  if (!problem) return problem.error();
  auto tensors = ConvTensors::allocate(conv);
  if (!tensors) return tensors.error();
  auto operation = std::make_unique<CudnnConv>(library, *std::move(problem), *std::move(tensors));
  const std::uint64_t limit = allowed - std::min(allowed, conv.bytes());
  const auto algorithm = operation->choose(limit);
  if (!algorithm) return algorithm.error();
  if (!algorithm->empty()) return Prepared{std::move(operation), "", *algorithm};
  return skipped(fmt::format(
      "{} has no algorithm for this in {} on this GPU{}", library->title, name_of(conv.dtype),
      operation->lacked_memory() ? " within a workspace of " + text::bytes(limit) : ""));
}

}  // namespace

Result<Engine> open_cudnn_conv(const BackendRequest& request) {
  const auto opened = Cudnn::open(request, "cuDNN");
  if (!opened) return opened.error();
  return conv_engine((*opened)->describe(), [library = *opened, request](const Conv& conv) {
    return prepare(library, request, conv);
  });
}

}  // namespace gpuvet

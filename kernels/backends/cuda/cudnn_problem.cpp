#include "kernels/backends/cuda/cudnn_problem.h"

#include <span>

namespace gpuvet::cudnn {
namespace {

// An algorithm can be listed once for each math type.
constexpr int max_results = 32;

std::span<const char* const> algorithm_names(Pass pass) {
#define GPUVET_NAME(name) #name,
  static constexpr std::array forward{GPUVET_CUDNN_FORWARD_ALGORITHMS(GPUVET_NAME)};
  static constexpr std::array data{GPUVET_CUDNN_DATA_ALGORITHMS(GPUVET_NAME)};
  static constexpr std::array filter{GPUVET_CUDNN_FILTER_ALGORITHMS(GPUVET_NAME)};
#undef GPUVET_NAME
  if (pass == Pass::forward) return forward;
  if (pass == Pass::backward_data) return data;
  return filter;
}

int type_of(Dtype dtype) {
  if (dtype == Dtype::f16) return type_f16;
  return dtype == Dtype::bf16 ? type_bf16 : type_f32;
}

template <class Descriptor>
Status own(const Api& api, const VendorFunction<int(Descriptor**)>& create,
           const VendorFunction<int(Descriptor*)>& destroy, cuda::Owned<Descriptor>& owner) {
  auto made = cuda::create_owned(api, create, destroy);
  if (!made) return made.error();
  owner = *std::move(made);
  return Done{};
}

template <class Descriptor>
struct Bound {
  Descriptor descriptor;
  void* data;
};

template <class Signatures>
struct PassFunctions {
  VendorFunction<typename Signatures::Rank> rank;
  VendorFunction<typename Signatures::Search> search;
  VendorFunction<typename Signatures::Workspace> workspace;
  VendorFunction<typename Signatures::Run> run;
};

}  // namespace

Result<Problem> Problem::describe(const Api& api, const Version& version, const Conv& conv) {
  // cuDNN 7 has no TF32, and so no way to refuse it.
  const int strict = version.major() >= 8 ? math_fma : math_default;
  Problem problem(api, conv, conv.dtype == Dtype::f32 ? strict : math_tensor_op);
  Status status = problem.create();
  if (status) status = problem.set();
  if (status) status = problem.check_output_size();
  if (!status) return status.error();
  return problem;
}

Status Problem::create() {
  Status made = own(api_, api_.create_images, api_.destroy_images, x_);
  if (made) made = own(api_, api_.create_filter, api_.destroy_filter, w_);
  if (made) made = own(api_, api_.create_images, api_.destroy_images, y_);
  if (made) made = own(api_, api_.create_convolution, api_.destroy_convolution, convolution_);
  return made;
}

Status Problem::set() const {
  const int format = conv_.layout == Layout::nchw ? format_nchw : format_nhwc;
  const int type = type_of(conv_.dtype);
  const auto set_sizes = [&](const auto& function, auto* descriptor, int first, int second,
                             ConvRole role) {
    const ConvExtents extents = conv_.extents(role);
    const auto side = static_cast<int>(extents.side);
    return api_.call(function, descriptor, first, second, static_cast<int>(extents.items),
                     static_cast<int>(extents.channels), side, side);
  };
  const auto padding = static_cast<int>(conv_.shape.padding());
  const auto stride = static_cast<int>(conv_.shape.stride);
  Status done = set_sizes(api_.set_images, x_.get(), format, type, ConvRole::x);
  if (done) done = set_sizes(api_.set_filter, w_.get(), type, format, ConvRole::w);
  if (done) done = set_sizes(api_.set_images, y_.get(), format, type, ConvRole::y);
  // The half types add in f32, as they do in every framework.
  if (done) {
    done = api_.call(api_.set_convolution, convolution_.get(), padding, padding, stride, stride, 1,
                     1, cross_correlation, type_f32);
  }
  if (done) {
    done = api_.call(api_.set_groups, convolution_.get(), static_cast<int>(conv_.shape.groups));
  }
  return done ? set_math(math_) : done;
}

Status Problem::check_output_size() const {
  int items = 0;
  int channels = 0;
  int height = 0;
  int width = 0;
  Status told = api_.call(api_.output_size, convolution_.get(), x_.get(), w_.get(), &items,
                          &channels, &height, &width);
  const ConvExtents y = conv_.extents(ConvRole::y);
  if (!told ||
      (items == y.items && channels == y.channels && height == y.side && width == y.side)) {
    return told;
  }
  return Error{"cuDNN expects another size of output for " + conv_.shape.str()};
}

std::optional<int> Problem::math_for(int proposed) const {
  if (conv_.dtype == Dtype::f32) {
    const bool tensor_cores = proposed == math_tensor_op || proposed == math_allow_conversion;
    return tensor_cores ? std::nullopt : std::optional(math_);
  }
  if (conv_.dtype == Dtype::tf32 && proposed == math_allow_conversion) return std::nullopt;
  return proposed;
}

Status Problem::set_math(int math) const {
  return api_.call(api_.set_math, convolution_.get(), math);
}

int Problem::algorithm_count() const {
  return static_cast<int>(algorithm_names(conv_.pass).size());
}

std::string Problem::name_of(int algorithm) const {
  const bool known = algorithm >= 0 && algorithm < algorithm_count();
  const std::string name =
      known ? algorithm_names(conv_.pass)[algorithm] : std::to_string(algorithm);
  return text::to_integer(name) ? "ALGO_" + name : name;
}

// One that is newer than our list gets the wider tolerance.
ConvArithmetic Problem::arithmetic_of(int algorithm) const {
  const std::string name = name_of(algorithm);
  return algorithm >= algorithm_count() || name.starts_with("FFT") || name.starts_with("WINOGRAD")
             ? ConvArithmetic::transformed
             : ConvArithmetic::direct;
}

// Calls visit(functions, first, second, output), with the tensors in cuDNN's order.
template <class Visitor>
VendorCall Problem::with_pass(const Buffers& buffers, Visitor visit) const {
  const Bound<Images> x{x_.get(), buffers.by_role[static_cast<int>(ConvRole::x)]};
  const Bound<Filter> w{w_.get(), buffers.by_role[static_cast<int>(ConvRole::w)]};
  const Bound<Images> y{y_.get(), buffers.by_role[static_cast<int>(ConvRole::y)]};
  const Api& api = api_;
  if (conv_.pass == Pass::forward) {
    return visit(PassFunctions<Forward>{api.rank_forward, api.search_forward, api.workspace_forward,
                                        api.forward},
                 x, w, y);
  }
  if (conv_.pass == Pass::backward_data) {
    return visit(PassFunctions<BackwardData>{api.rank_data, api.search_data, api.workspace_data,
                                             api.backward_data},
                 w, y, x);
  }
  return visit(PassFunctions<BackwardFilter>{api.rank_filter, api.search_filter,
                                             api.workspace_filter, api.backward_filter},
               x, y, w);
}

VendorCall Problem::rank(Handle handle, std::vector<AlgorithmResult>& results) const {
  results.resize(max_results);
  int count = 0;
  const VendorCall made =
      with_pass({}, [&](const auto& pass, auto first, auto second, auto output) {
        return pass.rank.attempt(handle, first.descriptor, second.descriptor, convolution_.get(),
                                 output.descriptor, max_results, &count, results.data());
      });
  results.resize(made.status == success ? count : 0);
  return made;
}

VendorCall Problem::search(Handle handle, const Buffers& buffers,
                           std::vector<AlgorithmResult>& results) const {
  results.resize(max_results);
  int count = 0;
  const VendorCall made = with_pass(buffers, [&](const auto& pass, auto first, auto second,
                                                 auto output) {
    return pass.search.attempt(handle, first.descriptor, first.data, second.descriptor, second.data,
                               convolution_.get(), output.descriptor, output.data, max_results,
                               &count, results.data(), buffers.workspace, buffers.workspace_bytes);
  });
  results.resize(made.status == success ? count : 0);
  return made;
}

VendorCall Problem::workspace(Handle handle, int algorithm, std::size_t& bytes) const {
  return with_pass({}, [&](const auto& pass, auto first, auto second, auto output) {
    return pass.workspace.attempt(handle, first.descriptor, second.descriptor, convolution_.get(),
                                  output.descriptor, algorithm, &bytes);
  });
}

VendorCall Problem::enqueue(Handle handle, int algorithm, const Buffers& buffers) const {
  static constexpr float alpha = 1;
  static constexpr float beta = 0;
  return with_pass(buffers, [&](const auto& pass, auto first, auto second, auto output) {
    return pass.run.attempt(handle, &alpha, first.descriptor, first.data, second.descriptor,
                            second.data, convolution_.get(), algorithm, buffers.workspace,
                            buffers.workspace_bytes, &beta, output.descriptor, output.data);
  });
}

}  // namespace gpuvet::cudnn

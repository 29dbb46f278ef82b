#include "kernels/backends/cpu/onednn/onednn_primitive.h"
#include "kernels/common/host_clock.h"
#include "kernels/workloads/conv/conv_backends.h"
#include "kernels/workloads/conv/operation.h"

namespace gpuvet {
namespace {

class OnednnConv final : public ConvOperation {
 public:
  OnednnConv(ConvTensors tensors, std::unique_ptr<onednn::Primitive> primitive)
      : ConvOperation(std::move(tensors)), primitive_(std::move(primitive)) {}

  Result<double> run(int repeats) override {
    return time_on_host(repeats, [this] { return primitive_->execute(); });
  }

 private:
  Status send() override { return primitive_->send(); }
  Status fetch() override { return primitive_->fetch(); }

  std::unique_ptr<onednn::Primitive> primitive_;
};

onednn::Operand operand_of(const ConvTensors& tensors, ConvRole role, int argument) {
  const Conv& conv = tensors.conv;
  const ConvExtents extents = conv.extents(role);
  onednn::Operand operand{
      .argument = argument,
      .tensor = tensors[role],
      .sizes = {extents.items, extents.channels, extents.side, extents.side},
      .strides = {extents.item_stride(), extents.channel_stride(),
                  extents.side * extents.position_stride(), extents.position_stride()},
      .any_layout = role == ConvRole::w || conv.tuning == ConvTuning::own_layout};
  if (role == ConvRole::w && conv.shape.groups > 1) {
    operand.sizes[0] = conv.shape.group_filters();
    operand.sizes.insert(operand.sizes.begin(), conv.shape.groups);
    operand.strides.insert(operand.strides.begin(), extents.size() / conv.shape.groups);
  }
  return operand;
}

onednn::Problem problem_of(const ConvTensors& tensors) {
  using namespace onednn;
  const Conv& conv = tensors.conv;
  constexpr std::array kinds{Kind::forward, Kind::backward_data, Kind::backward_weights};
  const int x = conv.pass == Pass::backward_data ? argument_source_gradient : argument_source;
  const int w = conv.pass == Pass::backward_filter ? argument_weights_gradient : argument_weights;
  const int y = conv.pass == Pass::forward ? argument_destination : argument_destination_gradient;
  return {.kind = kinds[static_cast<int>(conv.pass)],
          .operands = {operand_of(tensors, ConvRole::x, x), operand_of(tensors, ConvRole::w, w),
                       operand_of(tensors, ConvRole::y, y)},
          .output = static_cast<std::size_t>(conv.output()),
          .stride = conv.shape.stride,
          .padding = conv.shape.padding()};
}

Result<Prepared> prepare(const onednn::Library& library, const Conv& conv) {
  if (conv.dtype == Dtype::tf32) return skipped("tf32 is measured only on a GPU");
  if (conv.tuning == ConvTuning::searched) return skipped("oneDNN does not search for algorithms");
  auto tensors = ConvTensors::allocate(conv);
  if (!tensors) return tensors.error();
  auto made = onednn::make_primitive(library, problem_of(*tensors));
  if (!made) return made.error();
  if (!made->primitive) return skipped(made->skip_reason);
  std::string algorithm = made->primitive->implementation();
  return Prepared{
      .operation = std::make_unique<OnednnConv>(*std::move(tensors), std::move(made->primitive)),
      .algorithm = std::move(algorithm)};
}

}  // namespace

Result<Engine> open_onednn_conv(const BackendRequest& request) {
  const auto opened = onednn::Library::open(request);
  if (!opened) return opened.error();
  return conv_engine(opened->description,
                     [library = *opened](const Conv& conv) { return prepare(library, conv); });
}

}  // namespace gpuvet

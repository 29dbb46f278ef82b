#include "kernels/backends/cpu/onednn/onednn_primitive.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/facts/vendor_status.h"

namespace gpuvet::onednn {
namespace {

using DimsArray = std::array<std::int64_t, max_dimensions>;
using Descs = std::array<Desc, 3>;

DimsArray padded(const std::vector<std::int64_t>& values) {
  DimsArray dims{};
  std::ranges::copy(values, dims.begin());
  return dims;
}

int type_of(const Tensor& tensor) {
  if (tensor.dtype() == Dtype::f32) return type_f32;
  return tensor.dtype() == Dtype::bf16 ? type_bf16 : type_f16;
}

// What the two releases do differently.
class Dialect {
 public:
  virtual ~Dialect() = default;
  // Null strides leave the layout to the primitive.
  virtual VendorCall describe(const Operand& operand, Dims strides,
                              std::shared_ptr<dnnl_memory_desc>& desc) const = 0;
  virtual VendorCall plan(Plan** made, dnnl_engine* engine, Kind kind, const Descs& descs,
                          Dims stride, Dims padding, const Plan* hint) const = 0;
};

class Dialect2 final : public Dialect {
 public:
  explicit Dialect2(const Api2& api) : api_(api) {}

  VendorCall describe(const Operand& operand, Dims strides,
                      std::shared_ptr<dnnl_memory_desc>& desc) const override {
    const auto room = std::make_shared<MemoryDescRoom>();
    desc = {room, reinterpret_cast<dnnl_memory_desc*>(room.get())};
    const DimsArray sizes = padded(operand.sizes);
    const auto count = static_cast<int>(operand.sizes.size());
    const int type = type_of(operand.tensor);
    return strides == nullptr
               ? api_.desc_by_tag.attempt(desc.get(), count, sizes.data(), type, format_any)
               : api_.desc_by_strides.attempt(desc.get(), count, sizes.data(), type, strides);
  }

  VendorCall plan(Plan** made, dnnl_engine* engine, Kind kind, const Descs& descs, Dims stride,
                  Dims padding, const Plan* hint) const override {
    OperationDescRoom operation{};
    const VendorCall described = describe_operation(&operation, kind, descs, stride, padding);
    if (described.status != success) return described;
    return api_.plan.attempt(made, &operation, nullptr, engine, hint);
  }

 private:
  VendorCall describe_operation(OperationDescRoom* room, Kind kind, const Descs& descs, Dims stride,
                                Dims padding) const {
    const auto [x, w, y] = descs;
    if (kind == Kind::matmul) return api_.matmul.attempt(room, x, w, nullptr, y);
    if (kind == Kind::forward) {
      return api_.forward.attempt(room, forward_training, convolution_direct, x, w, nullptr, y,
                                  stride, padding, padding);
    }
    if (kind == Kind::backward_data) {
      return api_.backward_data.attempt(room, convolution_direct, x, w, y, stride, padding,
                                        padding);
    }
    return api_.backward_weights.attempt(room, convolution_direct, x, w, nullptr, y, stride,
                                         padding, padding);
  }

  Api2 api_;
};

class Dialect3 final : public Dialect {
 public:
  explicit Dialect3(const Api3& api) : api_(api) {}

  VendorCall describe(const Operand& operand, Dims strides,
                      std::shared_ptr<dnnl_memory_desc>& desc) const override {
    dnnl_memory_desc* raw = nullptr;
    const DimsArray sizes = padded(operand.sizes);
    const auto count = static_cast<int>(operand.sizes.size());
    const int type = type_of(operand.tensor);
    const VendorCall made =
        strides == nullptr ? api_.desc_by_tag.attempt(&raw, count, sizes.data(), type, format_any)
                           : api_.desc_by_strides.attempt(&raw, count, sizes.data(), type, strides);
    if (made.status == success) desc = {raw, api_.destroy_desc};
    return made;
  }

  VendorCall plan(Plan** made, dnnl_engine* engine, Kind kind, const Descs& descs, Dims stride,
                  Dims padding, const Plan* hint) const override {
    const auto [x, w, y] = descs;
    constexpr DimsArray undilated{};
    if (kind == Kind::matmul) return api_.matmul.attempt(made, engine, x, w, nullptr, y, nullptr);
    if (kind == Kind::forward) {
      return api_.forward.attempt(made, engine, forward_training, convolution_direct, x, w, nullptr,
                                  y, stride, undilated.data(), padding, padding, nullptr);
    }
    if (kind == Kind::backward_data) {
      return api_.backward_data.attempt(made, engine, convolution_direct, x, w, y, stride,
                                        undilated.data(), padding, padding, hint, nullptr);
    }
    return api_.backward_weights.attempt(made, engine, convolution_direct, x, w, nullptr, y, stride,
                                         undilated.data(), padding, padding, hint, nullptr);
  }

 private:
  Api3 api_;
};

template <class Speaking, class Table>
Result<std::unique_ptr<Dialect>> load_dialect(const std::string& path) {
  const auto api = load_function_table<Table>(path);
  if (!api) return api.error();
  return {std::make_unique<Speaking>(*api)};
}

class CpuPrimitive final : public Primitive {
 public:
  CpuPrimitive(const PrimitiveApi& api, Problem problem)
      : api_(api), problem_(std::move(problem)) {}

  // Leaves the plan null where oneDNN has no implementation.
  Status make_plan(const Dialect& dialect) {
    if (Status made = own(engine_, api_.create_engine, api_.destroy_engine, engine_cpu, 0U);
        !made) {
      return made;
    }
    std::array<std::shared_ptr<dnnl_memory_desc>, 3> offered;
    for (std::size_t index = 0; index < offered.size(); ++index) {
      const Operand& operand = problem_.operands[index];
      VendorCall made =
          dialect.describe(operand, padded(operand.strides).data(), slots_[index].desc);
      offered[index] = slots_[index].desc;
      if (made.status == success && operand.any_layout) {
        made = dialect.describe(operand, nullptr, offered[index]);
      }
      if (made.status != success) return check(made);
    }
    const Descs descs{offered[0].get(), offered[1].get(), offered[2].get()};
    // A backward pass takes the forward one's plan as a hint.
    if (problem_.kind == Kind::backward_data || problem_.kind == Kind::backward_weights) {
      if (Status made = replace_plan(dialect, Kind::forward, descs); !made || !plan_) return made;
    }
    return replace_plan(dialect, problem_.kind, descs);
  }

  bool planned() const { return plan_ != nullptr; }

  Status build() {
    Status made =
        own(stream_, api_.create_stream, api_.destroy_stream, engine_.get(), stream_in_order);
    if (made) made = own(primitive_, api_.create_primitive, api_.destroy_primitive, plan_.get());
    for (std::size_t index = 0; made && index < slots_.size(); ++index) made = build_slot(index);
    return made;
  }

  std::string implementation() const override {
    const char* name = nullptr;
    const int status = api_.query(plan_.get(), query_implementation, 0, static_cast<void*>(&name));
    return status == success && name != nullptr ? name : "";
  }

  Status send() override {
    for (const Slot& slot : slots_) {
      if (!slot.copy) continue;
      if (Status sent = reorder(slot.to_copy, slot.ours, slot.copy); !sent) return sent;
    }
    return Done{};
  }

  Status fetch() override {
    const Slot& slot = slots_[problem_.output];
    return slot.copy ? reorder(slot.from_copy, slot.copy, slot.ours) : Done{};
  }

  Status execute() override { return run(primitive_.get(), arguments_); }

 private:
  using Memory = std::shared_ptr<dnnl_memory>;
  using Step = std::shared_ptr<dnnl_primitive>;

  struct Slot {
    std::shared_ptr<dnnl_memory_desc> desc;
    Memory ours;
    FloatBuffer storage;  // Of the copy, where the primitive wants another layout than ours.
    Memory copy;
    Step to_copy;
    Step from_copy;
  };

  Status check(const VendorCall& made) const {
    if (made.status == success) return Done{};
    return Error{describe_status(made.symbol, made.status, api_.status_name(made.status))};
  }

  template <class Handle, class Create, class Destroy, class... Arguments>
  Status own(std::shared_ptr<Handle>& owner, const Create& create, const Destroy& destroy,
             Arguments... arguments) const {
    Handle* raw = nullptr;
    Status made = check(create.attempt(&raw, arguments...));
    if (made) owner = {raw, destroy};
    return made;
  }

  Status replace_plan(const Dialect& dialect, Kind kind, const Descs& descs) {
    const DimsArray stride{problem_.stride, problem_.stride};
    const DimsArray padding{problem_.padding, problem_.padding};
    Plan* raw = nullptr;
    const VendorCall made =
        dialect.plan(&raw, engine_.get(), kind, descs, stride.data(), padding.data(), plan_.get());
    plan_ = made.status == success ? std::shared_ptr<Plan>(raw, api_.destroy_plan) : nullptr;
    return made.status == unimplemented ? Done{} : check(made);
  }

  Status make_reorder(Step& step, Desc from, Desc to) const {
    std::shared_ptr<Plan> plan;
    const Status made = own(plan, api_.plan_reorder, api_.destroy_plan, from, engine_.get(), to,
                            engine_.get(), nullptr);
    return made ? own(step, api_.create_primitive, api_.destroy_primitive, plan.get()) : made;
  }

  Status make_memory(Memory& memory, Desc desc, void* data) const {
    return own(memory, api_.create_memory, api_.destroy_memory, desc, engine_.get(), data);
  }

  Status build_slot(std::size_t index) {
    const Operand& operand = problem_.operands[index];
    Slot& slot = slots_[index];
    const Desc ours = slot.desc.get();
    const Desc wanted = api_.query_layout(plan_.get(), query_argument_layout, operand.argument);
    if (wanted == nullptr) return Error{"oneDNN gave no layout for an argument"};
    Status made = make_memory(slot.ours, ours, operand.tensor.data());
    if (made && api_.same_layout(ours, wanted) == 0) {
      auto storage = FloatBuffer::allocate(api_.bytes_of(wanted) / sizeof(float) + 1);
      if (!storage) return storage.error();
      slot.storage = *std::move(storage);
      made = make_memory(slot.copy, wanted, slot.storage.span().data());
      if (made) made = make_reorder(slot.to_copy, ours, wanted);
      if (made && index == problem_.output) made = make_reorder(slot.from_copy, wanted, ours);
    }
    arguments_[index] = {operand.argument, (slot.copy ? slot.copy : slot.ours).get()};
    return made;
  }

  Status reorder(const Step& step, const Memory& from, const Memory& to) const {
    return run(step.get(), std::array{Argument{argument_source, from.get()},
                                      Argument{argument_destination, to.get()}});
  }

  Status run(const dnnl_primitive* step, std::span<const Argument> arguments) const {
    const Status ran = check(api_.execute.attempt(
        step, stream_.get(), static_cast<int>(arguments.size()), arguments.data()));
    return ran ? check(api_.wait.attempt(stream_.get())) : ran;
  }

  PrimitiveApi api_;
  Problem problem_;
  std::shared_ptr<dnnl_engine> engine_;  // Before all that is made in it.
  std::shared_ptr<dnnl_stream> stream_;
  std::shared_ptr<Plan> plan_;
  Step primitive_;
  std::array<Slot, 3> slots_;
  std::array<Argument, 3> arguments_{};
};

}  // namespace

Result<PrimitiveOrReason> make_primitive(const Library& library, const Problem& problem) {
  const std::string& name = library.description.implementation;
  const int major = library.api.release()->major;
  if (major != 2 && major != 3) {
    return PrimitiveOrReason{.skip_reason =
                                 "gpuvet knows the primitives of oneDNN 2 and 3, not of " + name};
  }
  const auto api = load_function_table<PrimitiveApi>(library.path);
  if (!api) return api.error();
  const auto dialect = major == 2 ? load_dialect<Dialect2, Api2>(library.path)
                                  : load_dialect<Dialect3, Api3>(library.path);
  if (!dialect) return dialect.error();

  auto primitive = std::make_unique<CpuPrimitive>(*api, problem);
  if (const Status made = primitive->make_plan(**dialect); !made) return made.error();
  if (!primitive->planned()) {
    return PrimitiveOrReason{
        .skip_reason = fmt::format("{} has no {} {} for this CPU", name,
                                   name_of(problem.operands[0].tensor.dtype()),
                                   problem.kind == Kind::matmul ? "GEMM" : "convolution")};
  }
  if (const Status made = primitive->build(); !made) return made.error();
  return PrimitiveOrReason{.primitive = std::move(primitive)};
}

}  // namespace gpuvet::onednn

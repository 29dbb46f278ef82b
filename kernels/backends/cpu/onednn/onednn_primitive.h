#pragma once

// oneDNN's primitives, behind one interface for 2.x and 3.x.

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/common/tensor.h"
#include "kernels/engine.h"
#include "platform/vendor/onednn.h"

namespace gpuvet::onednn {

struct Library {
  static Result<Library> open(const BackendRequest& request);

  std::string path;
  Api api;
  BackendDescription description;
};

// A tensor of ours, as one argument of a primitive.
struct Operand {
  int argument = 0;
  Tensor tensor;
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> strides;
  bool any_layout = false;  // The primitive may ask for a copy in a layout of its choice.
};

enum class Kind { matmul, forward, backward_data, backward_weights };

struct Problem {
  Kind kind = Kind::matmul;
  std::array<Operand, 3> operands;  // Source, weights and destination, or their gradients.
  std::size_t output = 2;
  std::int64_t stride = 1;
  std::int64_t padding = 0;
};

class Primitive {
 public:
  virtual ~Primitive() = default;

  // "jit:avx2".
  virtual std::string implementation() const = 0;
  // These two reorder the operands that have a copy.
  virtual Status send() = 0;
  virtual Status fetch() = 0;
  virtual Status execute() = 0;
};

// A primitive, or else why oneDNN has none for that problem here.
struct PrimitiveOrReason {
  std::unique_ptr<Primitive> primitive;
  std::string skip_reason;
};

Result<PrimitiveOrReason> make_primitive(const Library& library, const Problem& problem);

}  // namespace gpuvet::onednn

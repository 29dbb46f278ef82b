// The simulated cuDNN's version, handles and descriptors.

#include "tests/sim/cudnn.h"

#include <cuda.h>

#include <array>
#include <set>

#include "tests/sim/settings.h"

using namespace gpuvet::sim;

// As in the real library, a handle holds device memory. That makes a leaked one a leak.
struct cudnnContext {
  CUdeviceptr memory;
};
struct cudnnTensorStruct : Box {};
struct cudnnFilterStruct : Box {};
struct cudnnConvolutionStruct : Window {};

namespace {

constexpr std::size_t handle_bytes = 4096;

struct KnownStatus {
  cudnnStatus_t status;
  int before_9;
  const char* name;
};

constexpr std::array known_statuses{
    KnownStatus{CUDNN_STATUS_SUCCESS, 0, "CUDNN_STATUS_SUCCESS"},
    KnownStatus{CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED, 2,
                "CUDNN_STATUS_ALLOC_FAILED"},
    KnownStatus{CUDNN_STATUS_BAD_PARAM, 3, "CUDNN_STATUS_BAD_PARAM"},
    KnownStatus{CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH, 6, "CUDNN_STATUS_ARCH_MISMATCH"},
    KnownStatus{CUDNN_STATUS_NOT_SUPPORTED, 9, "CUDNN_STATUS_NOT_SUPPORTED"},
};

template <class T>
std::set<T*> alive;

template <class T>
T& checked(T* object) {
  require(alive<T>.contains(object), "not a cuDNN handle or descriptor of this kind");
  return *object;
}

template <class T>
cudnnStatus_t create(T** object) {
  *object = new T{};
  alive<T>.insert(*object);
  return CUDNN_STATUS_SUCCESS;
}

template <class T>
cudnnStatus_t destroy(T* object) {
  alive<T>.erase(&checked(object));
  delete object;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t set_box(Box& box, cudnnTensorFormat_t format, cudnnDataType_t type, Box sizes) {
  require(format == CUDNN_TENSOR_NCHW || format == CUDNN_TENSOR_NHWC, "an unknown layout");
  require(sizes.items > 0 && sizes.channels > 0 && sizes.height > 0 && sizes.width > 0,
          "an empty tensor");
  require(type == CUDNN_DATA_FLOAT || type == CUDNN_DATA_HALF ||
              (type == CUDNN_DATA_BFLOAT16 && cudnn_major() >= 8),
          "a type that this cuDNN does not have");
  box = sizes;
  box.channels_last = format == CUDNN_TENSOR_NHWC;
  if (type == CUDNN_DATA_HALF) box.format = Format::f16;
  if (type == CUDNN_DATA_BFLOAT16) box.format = Format::bf16;
  return CUDNN_STATUS_SUCCESS;
}

const Box& once_set(const Box* box) {
  require(box->items > 0, "a descriptor that was never set");
  return *box;
}

std::array<int, 3> release() {
  if (cudnn_major() == 7) return {7, 6, 5};
  if (cudnn_major() == 8) return {8, 9, 7};
  return {cudnn_major(), CUDNN_MINOR, CUDNN_PATCHLEVEL};
}

}  // namespace

namespace gpuvet::sim {

void require_cudnn_handle(cudnnHandle_t handle) { checked(handle); }
const Box& box_of(cudnnTensorDescriptor_t descriptor) { return once_set(&checked(descriptor)); }
const Box& box_of(cudnnFilterDescriptor_t descriptor) { return once_set(&checked(descriptor)); }

const Window& window_of(cudnnConvolutionDescriptor_t descriptor) {
  require(checked(descriptor).stride > 0, "a descriptor that was never set");
  return *descriptor;
}

int cudnn_major() { return number_setting("CUDNN", "9"); }

cudnnStatus_t numbered(cudnnStatus_t status) {
  for (const KnownStatus& known : known_statuses) {
    if (known.status == status && cudnn_major() < 9) {
      return static_cast<cudnnStatus_t>(known.before_9);
    }
  }
  return status;
}

Box output_box(const Box& x, const Box& w, const Window& window) {
  require(x.channels == w.channels * window.groups && w.items % window.groups == 0,
          "a filter that does not fit the images and the groups");
  const auto side = [&](int in, int taps) {
    return (in + 2 * window.padding - taps) / window.stride + 1;
  };
  return {x.format, x.channels_last,          x.items,
          w.items,  side(x.height, w.height), side(x.width, w.width)};
}

}  // namespace gpuvet::sim

GPUVET_SIM_MARKER

std::size_t cudnnGetVersion() {
  const auto [major, minor, patch] = release();
  return major * (major < 9 ? 1000 : 10000) + minor * 100 + patch;
}

cudnnStatus_t cudnnGetProperty(libraryPropertyType type, int* value) {
  *value = release().at(type);
  return CUDNN_STATUS_SUCCESS;
}

const char* cudnnGetErrorString(cudnnStatus_t status) {
  for (const KnownStatus& known : known_statuses) {
    if (numbered(known.status) == status) return known.name;
  }
  return "CUDNN_UNKNOWN_STATUS";
}

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  CUdeviceptr memory = 0;
  if (cuMemAlloc(&memory, handle_bytes) != CUDA_SUCCESS) {
    return numbered(CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED);
  }
  create(handle);
  (*handle)->memory = memory;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  cuMemFree(checked(handle).memory);
  destroy(handle);
  const bool none_left = alive<cudnnTensorStruct>.empty() && alive<cudnnFilterStruct>.empty() &&
                         alive<cudnnConvolutionStruct>.empty();
  require(none_left || !alive<cudnnContext>.empty(), "leak of a cuDNN descriptor");
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* made) { return create(made); }
cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* made) { return create(made); }
cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* made) {
  return create(made);
}
cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t made) { return destroy(made); }
cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t made) { return destroy(made); }
cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t made) {
  return destroy(made);
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t descriptor,
                                         cudnnTensorFormat_t format, cudnnDataType_t type, int n,
                                         int c, int h, int w) {
  return set_box(checked(descriptor), format, type,
                 {.items = n, .channels = c, .height = h, .width = w});
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t descriptor, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return set_box(checked(descriptor), format, type,
                 {.items = k, .channels = c, .height = h, .width = w});
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t descriptor, int pad_h,
                                              int pad_w, int u, int v, int dilation_h,
                                              int dilation_w, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t compute_type) {
  require(pad_h >= 0 && u > 0, "a padding or a stride that cannot be");
  require(pad_h == pad_w && u == v && dilation_h == 1 && dilation_w == 1 &&
              mode == CUDNN_CROSS_CORRELATION && compute_type == CUDNN_DATA_FLOAT,
          "a convolution that is not simulated");
  checked(descriptor).padding = pad_h;
  descriptor->stride = u;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t descriptor, int groups) {
  require(groups > 0, "no groups");
  checked(descriptor).groups = groups;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t descriptor,
                                          cudnnMathType_t math) {
  require(math != CUDNN_FMA_MATH || cudnn_major() >= 8, "cuDNN 7 has no CUDNN_FMA_MATH");
  checked(descriptor).math = math;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolution2dForwardOutputDim(cudnnConvolutionDescriptor_t convolution,
                                                    cudnnTensorDescriptor_t x,
                                                    cudnnFilterDescriptor_t w, int* items,
                                                    int* channels, int* height, int* width) {
  const Box y = output_box(box_of(x), box_of(w), window_of(convolution));
  *items = y.items;
  *channels = y.channels;
  *height = y.height;
  *width = y.width;
  return CUDNN_STATUS_SUCCESS;
}

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/facts/framework.h"
#include "probes/packages/process_model.h"

namespace gpuvet {

// What gpuvet knows of one framework. To add one, write its .cpp and .py files and list it in
// frameworks.cpp.
struct FrameworkKind {
  std::string_view name;
  std::string_view module;
  std::string_view package;  // What to install where it is absent.
  bool computes = true;
  // Sets the version, the build and what it was built for, from the files at `location`. May be
  // null.
  void (*describe)(const Site&, Framework&) = nullptr;
  // Does to the model what its import does to a process, and sets `native_modules`. If null, its
  // files decide.
  void (*model_import)(ProcessModel&, Framework&) = nullptr;
  // The same for its first use of a GPU. May be null.
  void (*model_gpu_use)(ProcessModel&, const Framework&) = nullptr;
  // And for its first use of several GPUs together. May be null.
  void (*model_several_gpus)(ProcessModel&, const Framework&) = nullptr;
  // Python source with an `Adapter` class for probes/python/worker.py.
  std::string_view adapter;
  // The frameworks that it imports, by module. It is judged with PyTorch, if that is first, loaded.
  text::Strings needs;
  // Its adapter computes on one GPU, so each further one gets a process of its own.
  bool uses_first_gpu_only = false;
};

FrameworkKind torch_kind();
FrameworkKind paddle_kind();
FrameworkKind triton_kind();
FrameworkKind deepspeed_kind();
FrameworkKind bitsandbytes_kind();
FrameworkKind ctranslate2_kind();
FrameworkKind llama_cpp_kind();
FrameworkKind torchcodec_kind();
std::vector<FrameworkKind> other_framework_kinds();

// The string in a line such as `cuda: Optional[str] = '12.4'`; nullopt for None or no such line.
std::optional<std::string> assigned_string(std::string_view source, std::string_view variable);

// cuDNN 8 and later open their parts only when they are first needed.
void model_cudnn_parts(ProcessModel& process);
// The same for every copy of cuDNN among these libraries.
void model_cudnn_parts_in(ProcessModel& process, const LoadPrediction& loaded);

}  // namespace gpuvet

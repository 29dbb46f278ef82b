#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/version.h"
#include "core/facts/library.h"
#include "core/facts/outcome.h"
#include "core/facts/package_facts.h"

namespace gpuvet {

// `other` is a build for another maker's GPU.
GPUVET_ENUM(Build, unknown, cpu, cuda, other)

// What a framework is asked to do, in this order. Those after `convolution` are for packages that
// compute on another's tensors.
GPUVET_ENUM(StepKind, none, import, version, cuda_versions, availability, devices, tensor, matmul,
            convolution, operation, kernel, ops, fp16, model)

struct RunStep {
  StepKind kind = StepKind::none;
  Outcome outcome = Outcome::skipped;
  std::string detail;  // What the framework said.
  std::string name;    // Words for `kind`.
  GPUVET_FIELDS(name, outcome, detail, kind)
};

GPUVET_ENUM(GpuRemark, none, not_available, nothing_run, fails_in_torch, model_fails)

// How one of a framework's GPUs fared.
struct GpuTrial {
  int index = 0;  // As the framework counts them.
  std::string name;
  Outcome outcome = Outcome::unknown;  // `passed` where every step computed rightly on it.
  GpuRemark remark = GpuRemark::none;
  std::optional<RunStep> step;  // The one that failed on it, or else the last.
  std::string detail;           // Words for these.
  GPUVET_FIELDS(index, name, outcome, detail, remark, step)
};

// What happened in the user's own interpreter.
struct FrameworkRun {
  WorkerRun worker;
  std::vector<RunStep> steps;
  std::vector<std::string> loaded;    // The native libraries in the process, at its last step.
  double startup_seconds = 0;         // Starting Python and importing.
  std::optional<bool> gpu_available;  // The framework's own answer.
  bool used_gpu = false;              // Every computation ran on the GPU and was right.
  bool fell_back = false;             // A result that was asked of the GPU lay on the CPU.
  bool wrong_result = false;
  bool refuses_fp16 = false;
  std::string traceback;  // Of the step that failed.
  std::vector<GpuTrial> gpus;
  GPUVET_FIELDS(worker, steps, loaded, startup_seconds, gpu_available, used_gpu, fell_back,
                wrong_result, refuses_fp16, traceback, gpus)

  // Steps run in order, and the first is the import.
  bool imported() const { return !steps.empty() && steps.front().outcome == Outcome::passed; }
  const RunStep* failed_step() const {
    for (const RunStep& step : steps) {
      if (is_failure(step.outcome)) return &step;
    }
    return nullptr;
  }
};

struct Framework {
  std::string name;     // "PyTorch".
  std::string module;   // "torch".
  std::string package;  // The distribution, such as "paddlepaddle-gpu".
  std::string installer;
  std::string version;
  std::string location;
  Build build = Build::unknown;
  bool computes = true;                  // False for a compiler, which has no tensors of its own.
  std::optional<Version> cuda_version;   // That it was built for.
  std::optional<Version> cudnn_version;  // That it was built for.
  std::vector<std::string> native_modules;
  LoadPrediction on_import;
  LoadPrediction on_gpu_use;       // Libraries that it opens by name once it uses a GPU.
  LoadPrediction on_several_gpus;  // Those that it opens to use GPUs together.
  LoadPrediction on_plug_ins;      // Native modules that its import may or may not load.
  std::vector<std::string> needs;  // The modules of the frameworks that it imports.
  bool incidental = false;  // Found beside the main framework, and not set up for a GPU of its own.
  std::optional<TorchFit> torch_fit;
  std::vector<std::string> built_for_numpy_1;  // Its native modules that NumPy 2 refuses.
  std::vector<CompileTool> compile_tools;
  std::vector<std::string> prebuilt_ops;  // DeepSpeed's.
  FrameworkRun run;
  GPUVET_FIELDS(name, module, package, installer, version, location, build, computes, cuda_version,
                cudnn_version, native_modules, on_import, on_gpu_use, on_several_gpus, on_plug_ins,
                needs, incidental, torch_fit, built_for_numpy_1, compile_tools, prebuilt_ops, run)

  bool is_extension() const { return !computes || !needs.empty(); }
};

}  // namespace gpuvet

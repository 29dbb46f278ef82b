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

// A library that was asked for at run time, and did not load.
struct FailedLoad {
  std::string target;  // A path or a name.
  std::string caller;  // Empty for ctypes.
  GPUVET_FIELDS(target, caller)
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
  std::vector<FailedLoad> failed_loads;
  std::vector<std::string> dll_folders;  // Of os.add_dll_directory.
  std::string stuck_hook;                // A .pth file or sitecustomize that stops the start.
  GPUVET_FIELDS(worker, steps, loaded, startup_seconds, gpu_available, used_gpu, fell_back,
                wrong_result, refuses_fp16, traceback, gpus, failed_loads, dll_folders, stuck_hook)

  // Steps run in order, and the first is the import.
  bool imported() const { return !steps.empty() && steps.front().outcome == Outcome::passed; }
  bool never_started() const {
    return worker.outcome == Outcome::unknown ||
           (!steps.empty() && steps.front().outcome == Outcome::unknown);
  }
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
  LoadPrediction on_demand;        // CUDA libraries that its files name, and may never open.
  LoadPrediction on_failure;       // The files that its real failure names.
  std::vector<std::string> needs;  // The modules of the frameworks that it imports.
  bool incidental = false;         // It came with another package, and need not use the GPU.
  bool dispensable = false;        // What it came with, or the script, can do without it.
  bool found_by_files = false;     // Nobody named it, and gpuvet has no description of it.
  bool only_by_name = false;  // It is installed, and a check that does not name it may skip it.
  std::vector<UnmetRequirement> unmet;
  std::vector<LackingImport> lacking;
  std::string foreign_library;  // One of its native files, where all are for another system.
  std::optional<TorchFit> torch_fit;
  std::vector<std::string> built_for_numpy_1;  // Its native modules that NumPy 2 refuses.
  std::vector<CompileTool> compile_tools;
  std::vector<std::string> prebuilt_ops;  // DeepSpeed's.
  std::string
      absent_dll_folder;  // Below CUDA_PATH. Its import adds that, and fails if it is not there.
  FrameworkRun run;
  GPUVET_FIELDS(name, module, package, installer, version, location, build, computes, cuda_version,
                cudnn_version, native_modules, on_import, on_gpu_use, on_several_gpus, on_plug_ins,
                needs, incidental, torch_fit, built_for_numpy_1, compile_tools, prebuilt_ops, run,
                on_demand, on_failure, found_by_files, unmet, lacking, foreign_library,
                absent_dll_folder, dispensable, only_by_name)

  bool is_extension() const { return !computes || !needs.empty(); }
};

}  // namespace gpuvet

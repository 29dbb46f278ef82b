#pragma once

#include <string>

#include "core/facts/framework.h"
#include "probes/packages/process_model.h"

// What each framework's own code does to the DLL search on Windows.
namespace gpuvet {

// torch/__init__.py, before it imports _C.
void preload_torch_on_windows(ProcessModel& process, const Framework& torch);

// paddle/base/core.py, before it imports libpaddle from `module_folder`.
void add_paddle_folders_on_windows(ProcessModel& process, const Framework& paddle,
                                   const std::string& module_folder);
// The end of paddle/__init__.py, in builds that use NVIDIA's wheels.
void preload_paddle_on_windows(ProcessModel& process, const Framework& paddle);
// paddle/phi/backends/dynload/dynamic_loader.cc.
void open_paddle_cuda_on_windows(ProcessModel& process, const Framework& paddle);

// triton/__init__.py, before it imports libtriton.
void prepare_triton_on_windows(ProcessModel& process, const Framework& triton);

// A part of cuDNN 8 that delay-loads zlib calls it in the first convolution.
void open_zlib_for_cudnn(ProcessModel& process, const std::string& part);

}  // namespace gpuvet

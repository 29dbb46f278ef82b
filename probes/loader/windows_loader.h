#pragma once

#include <memory>

#include "core/facts/python.h"
#include "platform/host.h"
#include "probes/loader/loader.h"

namespace gpuvet {

// The Windows loader, in a process of `python`; or, where that is null, in any program.
// `host` may be a Linux machine that holds Windows files. Both must outlive the loader.
//
// The fault `missing_version` means a C++ runtime that is too old.
std::unique_ptr<Loader> make_windows_loader(const Host& host, const PythonEnvironment* python);

}  // namespace gpuvet

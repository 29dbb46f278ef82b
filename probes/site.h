#pragma once

#include <memory>

#include "core/facts/machine.h"
#include "core/facts/python.h"
#include "platform/host.h"
#include "probes/loader/loader.h"
#include "probes/python/ownership.h"

namespace gpuvet {

// Where libraries are loaded: a machine and, unless it is null, a Python environment on it.
struct Site {
  Site(const Host& on_host, const Machine& on_machine, const PythonEnvironment* in_python)
      : host(on_host), machine(on_machine), python(in_python), ownership(on_host, in_python) {}

  const Host& host;
  const Machine& machine;
  const PythonEnvironment* python;
  Ownership ownership;

  Os os() const { return python != nullptr ? python->os : host.os(); }
  bool is_bundle() const { return python != nullptr && python->kind == EnvironmentKind::bundle; }
  // A new process of the interpreter, or a bare one, with the loader of `system`.
  std::unique_ptr<Loader> start_process(Os system) const;
  std::unique_ptr<Loader> start_process() const { return start_process(os()); }
};

}  // namespace gpuvet

#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "core/facts/framework.h"
#include "core/facts/gpu_code.h"
#include "core/facts/machine.h"
#include "core/facts/outcome.h"
#include "core/facts/python.h"
#include "core/record/finding.h"
#include "diagnosis/rules/install_commands.h"

namespace gpuvet {

// The facts that every rule may need, beside those that it judges.
struct RuleContext {
  const Machine& machine;
  const PythonEnvironment* python = nullptr;
  // There is NVIDIA hardware or --expect gpu, and no --expect cpu.
  bool gpu_expected = false;
  std::span<const GpuCode> gpu_code;

  Os os() const { return python != nullptr ? python->os : machine.os; }
  const char* library_path_variable() const {
    return os() == Os::windows ? "PATH" : "LD_LIBRARY_PATH";
  }
  // Only where there is a Python.
  InstallCommands commands() const { return {*python, machine.shell}; }
  // "nvidia-cublas 13.4.3.11".
  std::string package_and_version(const std::string& name) const;
  // Of a fault that strikes only when the GPU is used.
  Severity gpu_severity() const { return gpu_expected ? Severity::error : Severity::note; }
};

inline bool is_error(const Finding& finding) { return finding.severity == Severity::error; }
bool has_error(const Findings& findings);

// Whether `said` holds any of `parts`.
bool mentions(std::string_view said, std::initializer_list<std::string_view> parts);

// The real import was tried, and failed.
bool import_failed(const Framework& framework);
// By the real import where there was one, and otherwise by the model.
bool cannot_be_imported(const Framework& framework);

// Records that a real step failed in the way that `finding` predicts.
void confirm(Finding& finding, const Step& failed);

// Adds `finding`, unless the same one is there; then that one also stops what this stops.
void merge_finding(Findings& findings, Finding finding);

// Makes `cause` the error that stops the check `name`, in place of those that do now. False, with
// nothing changed, where none does.
bool replace_errors(Findings& findings, const std::string& name, Finding cause);

}  // namespace gpuvet

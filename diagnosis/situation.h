#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/failure.h"
#include "catalog/package_traits.h"
#include "core/facts/facts.h"
#include "core/record/finding.h"

namespace gpuvet {

// A checked package, with what every rule would otherwise work out again. A plug-in that the failed
// import names counts as a part of that import.
struct Examined : Framework {
  const PackageTraits* traits = nullptr;
  bool gpu_expected = false;  // Of this package: an incidental one need not use the GPU.
  std::optional<Failure> failure;

  bool has(Trait trait) const { return traits->has(trait); }
  bool fails_with(Signature kind) const { return failure && failure->kind == kind; }
  // The real import was tried, and failed.
  bool import_failed() const { return failure && failure->is_at_import(); }
  // By the real import where there was one, and otherwise by the model.
  bool cannot_be_imported() const;
  // Whether it cannot be imported because `base` cannot.
  bool falls_with(const Examined& base) const;
  // Of a fault that strikes only when the GPU is used.
  Severity gpu_severity() const { return gpu_expected ? Severity::error : Severity::note; }
};

// The facts as rules see them.
struct Situation {
  explicit Situation(const Facts& gathered);

  const Facts& facts;
  const Machine& machine;
  const PythonEnvironment* python;
  // There is NVIDIA hardware or --expect gpu, and no --expect cpu.
  bool gpu_expected;
  std::vector<Examined> packages;  // Each comes after those whose failure stops it.

  Os os() const { return python != nullptr ? python->os : machine.os; }
  bool is_check() const { return facts.question.inquiry == Inquiry::check; }
  // `deps` and `watch` say nothing of the driver, the battery and the like.
  bool is_about_machine() const { return is_check() || facts.question.inquiry == Inquiry::bench; }
  const char* library_path_variable() const {
    return os() == Os::windows ? "PATH" : "LD_LIBRARY_PATH";
  }

  Examined examine(const Framework& framework) const;
  // Each of these is null where there is none.
  const Examined* checked(std::string_view module) const;
  const Package* installed(std::string_view name) const;
  // "nvidia-cublas 13.4.3.11".
  std::string name_and_version(const std::string& package) const;
};

}  // namespace gpuvet

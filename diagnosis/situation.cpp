#include "diagnosis/situation.h"

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "core/base/path.h"

namespace gpuvet {
namespace {

bool seems_to_have_gpu(const Machine& machine) {
  if (machine.has_nvidia_gpu()) return true;
  const Driver& driver = machine.driver;
  if (!driver.cuda.path || driver.cuda.is_stub) return false;
  // A file tree shows no hardware, but whoever installed a driver in it has a GPU. A container
  // under WSL is given Windows' libcuda, which names no release, only together with a GPU.
  const bool given_by_wsl = machine.wsl && driver.has_device_files && !driver_release(driver) &&
                            driver.cuda.answer.worker.outcome == Outcome::skipped;
  return !machine.root.empty() || given_by_wsl;
}

bool expects_gpu(const Facts& facts) {
  const Question& question = facts.question;
  if (question.expected) return question.expected == Device::gpu;
  return question.inquiry == Inquiry::watch ? facts.machine->has_nvidia_gpu()
                                            : seems_to_have_gpu(*facts.machine);
}

}  // namespace

bool Examined::cannot_be_imported() const {
  return location.empty() || import_failed() || (!run.imported() && !on_import.problems.empty());
}

bool Examined::falls_with(const Examined& base) const {
  if (module == base.module || run.imported() || !base.cannot_be_imported()) return false;
  if (gpuvet::has(needs, base.module)) return true;
  return !base.location.empty() &&
         text::contains(run.traceback, path::join(base.location, "__init__.py"));
}

Situation::Situation(const Facts& gathered)
    : facts(gathered),
      machine(gathered.machine.value()),
      python(gathered.python ? &*gathered.python : nullptr),
      gpu_expected(expects_gpu(gathered)) {
  for (const Framework& framework : facts.frameworks) {
    Examined base = examine(framework);
    const auto is_stopped = [&](const Examined& one) { return one.falls_with(base); };
    const auto place = std::ranges::find_if(packages, is_stopped);
    packages.insert(place, std::move(base));
  }
}

Examined Situation::examine(const Framework& framework) const {
  Examined package{
      framework, &traits_of(framework.module),
      gpu_expected && !(framework.incidental && (framework.computes || framework.found_by_files)),
      failure_of(framework.run)};
  if (!package.import_failed()) return package;
  std::erase_if(package.on_plug_ins.problems, [&](const LoadProblem& problem) {
    const bool is_cause = package.failure->names_part_of(problem);
    if (is_cause) package.on_import.problems.push_back(problem);
    return is_cause;
  });
  return package;
}

const Examined* Situation::checked(std::string_view module) const {
  return find_by(packages, &Framework::module, module);
}

const Package* Situation::installed(std::string_view name) const {
  return python != nullptr ? find_by(python->packages, &Package::name, name) : nullptr;
}

std::string Situation::name_and_version(const std::string& package) const {
  const Package* found = installed(package);
  return found != nullptr ? package + " " + found->version : package;
}

}  // namespace gpuvet

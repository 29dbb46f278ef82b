#include "probes/packages/script_imports.h"

#include "core/base/lists.h"
#include "probes/packages/frameworks.h"
#include "probes/packages/python_faults.h"
#include "probes/python/modules.h"
#include "probes/python/script.h"

namespace gpuvet {

Status add_script_imports(const Site& site, const std::string& script, Question& question) {
  question.script = site.host.absolute(script);
  const auto imports = imports_of_script(site, question.script);
  if (!imports) return imports.error();
  const auto add = [&](const std::string& module, bool is_optional) {
    // The parts of a known package load with it.
    const std::string top = top_module(module);
    const std::string& name = kind_of(top).module.empty() ? module : top;
    if (has(question.imports, name)) return;
    question.imports.push_back(name);
    if (is_optional) question.optional_imports.push_back(name);
  };
  for (const auto& module : imports->sure) add(module, false);
  const bool will_run = question.ran && question.inquiry == Inquiry::check;
  for (const auto& module : imports->unlocated) {
    if (will_run || is_surely_absent(site, module)) add_once(question.imports, module);
  }
  // A framework that is imported in a function is no less the one that the script computes with.
  for (const auto& module : imports->conditional)
    add(module, !kind_of(top_module(module)).computes);
  for (const auto& module : imports->tried) add(module, true);
  return Done{};
}

}  // namespace gpuvet

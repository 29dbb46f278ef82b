#include <algorithm>

#include "core/base/lists.h"
#include "diagnosis/rules/survey_of_all.h"
#include "harness/cli/progress.h"
#include "harness/commands/check.h"
#include "harness/commands/commands.h"
#include "harness/commands/survey.h"
#include "probes/python/environment.h"
#include "probes/python/installations.h"

namespace gpuvet {
namespace {

std::vector<EnvironmentSummary> list_environments(const Host& host, const Machine& machine) {
  std::vector<EnvironmentSummary> all;
  text::Strings prefixes;
  for (const Interpreter& interpreter : all_interpreters(host, machine)) {
    all.push_back({.interpreter = interpreter.path, .found_by = interpreter.found_by});
    if (const auto python = read_layout(host, interpreter)) add_once(prefixes, python->prefix);
  }
  for (const JupyterKernel& kernel : jupyter_kernels(host, prefixes)) {
    auto known = std::ranges::find_if(all, [&](const EnvironmentSummary& one) {
      return same_environment(host, one.interpreter, kernel.interpreter);
    });
    if (known == all.end())
      known = all.insert(all.end(), {.interpreter = kernel.interpreter, .found_by = "Jupyter"});
    add_once(known->kernels, kernel.name);
  }
  return all;
}

}  // namespace

Result<Record> run_check_all(const Host& host, const Options& options) {
  if (options.python) return Error{"--all looks at every Python, so it does not take --python"};
  const auto choices = read_check_choices(options);
  if (!choices) return choices.error();
  auto record = start_record(host, "check", options);
  if (!record) return record;
  const Progress progress("Reading every environment");
  const Record machine_only = *record;
  record->environments = list_environments(host, *record->machine);
  Options each = options;
  each.is_static = true;
  const auto check = [&](const std::string& interpreter) -> Result<Record> {
    Record one = machine_only;
    if (const Status read = add_named_python(host, interpreter, one); !read) return read.error();
    return check_environment(host, each, *choices, std::move(one));
  };
  for (EnvironmentSummary& environment : record->environments) {
    summarise_environment(check(environment.interpreter), environment, *record);
  }
  conclude_survey(*record);
  return record;
}

}  // namespace gpuvet

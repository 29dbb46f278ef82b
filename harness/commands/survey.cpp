#include "harness/commands/survey.h"

#include <array>
#include <ctime>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "harness/cli/progress.h"
#include "harness/workers/driver_probe.h"
#include "platform/hardware/cpu.h"
#include "probes/machine/assumptions.h"
#include "probes/machine/driver_files.h"
#include "probes/machine/libraries_in_reach.h"
#include "probes/machine/machine.h"
#include "probes/packages/frameworks.h"
#include "probes/python/environment.h"
#include "probes/python/surroundings.h"

namespace gpuvet {
namespace {

// Without persistence mode, starting the driver for many GPUs takes tens of seconds.
constexpr double default_driver_timeout_seconds = 60;

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&now))};
}

void list_driver_library(const DriverLibrary& driver, std::vector<Library>& libraries) {
  if (!driver.path) return;
  Library library{.name = path::filename(*driver.path),
                  .path = driver.path,
                  .search = driver.search,
                  .version = driver.file_version};
  for (const auto& copy : driver.other_copies)
    library.other_copies.push_back({copy, PassedOver::searched_later});
  libraries.push_back(std::move(library));
}

Status add_python(const Host& host, const Interpreter& interpreter, Facts& facts) {
  auto python = read_environment(host, interpreter);
  if (!python) return python.error();
  facts.python = std::move(*python);
  return Done{};
}

}  // namespace

Record blank_record(const std::string& command) {
  return {.gpuvet_version = GPUVET_VERSION, .command = command, .created = utc_now()};
}

Result<Record> start_record(const Host& host, Inquiry inquiry, const Options& options) {
  Record record = blank_record(name_of(inquiry == Inquiry::check_all ? Inquiry::check : inquiry));
  record.question = {inquiry, enum_named<Device>(options.expect.value_or(""))};
  if (options.python) {
    const Status read = add_named_python(host, *options.python, record);
    if (!read) return Error{"--python: " + read.error().message};
  }
  record.machine = probe_machine(host, detect_cpu());
  record.machine->root = options.root.value_or("");
  return record;
}

Status add_named_python(const Host& host, const std::string& name, Facts& facts) {
  const auto interpreter = named_interpreter(host, name);
  return interpreter ? add_python(host, *interpreter, facts) : interpreter.error();
}

Status add_active_python(const Host& host, Facts& facts) {
  if (facts.python) return Done{};
  const auto interpreter = active_interpreter(host);
  if (!interpreter) return interpreter.error();
  if (!*interpreter) return Done{};
  return add_python(host, **interpreter, facts);
}

void survey_files(const Host& host, Facts& facts) {
  const text::Strings& imports = facts.question.imports;
  const Site site(host, *facts.machine, facts.python ? &*facts.python : nullptr);
  Driver& driver = facts.machine->driver;
  find_driver_files(site, driver);
  facts.frameworks = inspect_frameworks(site, imports);
  if (facts.python && facts.question.inquiry == Inquiry::check)
    facts.surroundings = survey_surroundings(site, facts.frameworks, !imports.empty());
  facts.libraries.clear();
  list_driver_library(driver.cuda, facts.libraries);
  list_driver_library(driver.nvml, facts.libraries);
  append(facts.libraries, libraries_in_reach(site, facts.frameworks));
  if (driver.is_assumed()) apply_assumptions(facts);
}

void survey_driver(const Options& options, Facts& facts) {
  const Progress progress("Starting the NVIDIA driver");
  query_driver(facts.machine->driver,
               options.timeout_seconds.value_or(default_driver_timeout_seconds));
}

}  // namespace gpuvet

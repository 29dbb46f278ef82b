#include "harness/commands/survey.h"

#include <array>
#include <ctime>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "harness/cli/progress.h"
#include "harness/workers/driver_probe.h"
#include "platform/hardware/cpu.h"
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
                  .found_by = driver.found_by,
                  .version = driver.file_version};
  for (const auto& copy : driver.other_copies)
    library.other_copies.push_back({copy, "it is searched later"});
  libraries.push_back(std::move(library));
}

Status add_python(const Host& host, const Interpreter& interpreter, Record& record) {
  auto python = read_environment(host, interpreter);
  if (!python) return python.error();
  record.python = std::move(*python);
  return Done{};
}

}  // namespace

Record blank_record(const std::string& command) {
  return {.gpuvet_version = GPUVET_VERSION, .command = command, .created = utc_now()};
}

Result<Record> start_record(const Host& host, const std::string& command, const Options& options) {
  Record record = blank_record(command);
  if (options.python) {
    const Status read = add_named_python(host, *options.python, record);
    if (!read) return Error{"--python: " + read.error().message};
  }
  record.machine = probe_machine(host, detect_cpu());
  record.machine->root = options.root.value_or("");
  return record;
}

Status add_named_python(const Host& host, const std::string& name, Record& record) {
  const auto interpreter = named_interpreter(host, name);
  return interpreter ? add_python(host, *interpreter, record) : interpreter.error();
}

Status add_active_python(const Host& host, Record& record) {
  if (record.python) return Done{};
  const auto interpreter = active_interpreter(host);
  if (!interpreter) return interpreter.error();
  if (!*interpreter) return Done{};
  return add_python(host, **interpreter, record);
}

void survey_files(const Host& host, const text::Strings& imports, Record& record) {
  const Site site(host, *record.machine, record.python ? &*record.python : nullptr);
  Driver& driver = record.machine->driver;
  find_driver_files(site, driver);
  record.frameworks = inspect_frameworks(site, imports);
  if (record.python && record.command == "check")
    record.surroundings = survey_surroundings(site, record.frameworks, !imports.empty());
  record.libraries.clear();
  list_driver_library(driver.cuda, record.libraries);
  list_driver_library(driver.nvml, record.libraries);
  append(record.libraries, libraries_in_reach(site, record.frameworks));
}

void survey_driver(const Options& options, Record& record) {
  const Progress progress("Starting the NVIDIA driver");
  query_driver(record.machine->driver,
               options.timeout_seconds.value_or(default_driver_timeout_seconds));
}

}  // namespace gpuvet

#include <fmt/core.h>

#include "core/base/path.h"
#include "core/facts/vendor_status.h"
#include "diagnosis/rules/driver_causes.h"

namespace gpuvet::driver_causes {

std::vector<Adapter> adapters_of(const Machine& machine, int vendor_id) {
  std::vector<Adapter> adapters;
  for (const Adapter& adapter : machine.adapters) {
    if (adapter.vendor_id == vendor_id) adapters.push_back(adapter);
  }
  return adapters;
}

std::string describe(const Adapter& adapter) {
  if (!adapter.name.empty()) return adapter.name;
  return fmt::format("PCI device {:04x}:{:04x}", adapter.vendor_id, adapter.device_id);
}

const char* cuda_library_name(const Machine& machine) {
  return machine.os == Os::windows ? "nvcuda.dll" : "libcuda.so.1";
}

bool was_run(const DriverLibrary& library) {
  const Outcome outcome = library.answer.worker.outcome;
  return outcome != Outcome::skipped && outcome != Outcome::unknown;
}

bool is_stub(const Driver& driver) {
  const auto& status = driver.cuda.answer.status;
  // The stubs of older toolkits return -1.
  return status == cuda_status::stub_library || (driver.cuda.is_stub && status.value_or(-1) == -1);
}

std::optional<Version> release_of(const DriverLibrary& library) {
  constexpr int lowest_release = 100;
  if (library.file_version && library.file_version->major() < lowest_release) return std::nullopt;
  return library.file_version;
}

std::optional<std::string> shadowed_driver(const Driver& driver) {
  for (const std::string& copy : driver.cuda.other_copies) {
    if (path::filename(path::parent(copy)) != "stubs") return copy;
  }
  return std::nullopt;
}

bool reached_nothing(const Driver& driver) {
  const DriverAnswer& cuda = driver.cuda.answer;
  if (!driver.nvml.answer.gpus.empty()) return false;
  if (is_stub(driver) || !was_run(driver.cuda)) return true;
  return cuda.status == cuda_status::no_device;
}

text::Strings library_evidence(const DriverLibrary& library, const char* start_call) {
  if (!library.path) return {};
  const DriverAnswer& answer = library.answer;
  text::Strings lines{"library: " + *library.path};
  if (!library.found_by.empty()) lines.back() += ", found by " + library.found_by;
  if (!answer.load_error.empty()) lines.push_back("the loader said: " + answer.load_error);
  if (answer.status.value_or(0) != 0) {
    lines.push_back(describe_status(start_call, *answer.status, answer.status_name));
  }
  if (!answer.query_error.empty()) lines.push_back(answer.query_error);
  if (is_failure(answer.worker.outcome)) {
    lines.push_back("the process that loaded it " + answer.worker.ending);
    const auto printed = text::lines(text::trim(answer.worker.errors));
    if (!printed.empty() && !printed.back().empty()) {
      lines.push_back(fmt::format("it printed: {}", printed.back()));
    }
  }
  return lines;
}

}  // namespace gpuvet::driver_causes

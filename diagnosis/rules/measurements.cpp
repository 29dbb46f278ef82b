#include "diagnosis/rules/measurements.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <optional>
#include <utility>

#include "core/base/text.h"
#include "core/facts/figure_names.h"

namespace gpuvet {
namespace {

enum class Symptom { wrong_value, not_finite, hang, crash, vendor_error };

using Rows = std::vector<const Measurement*>;

std::optional<Symptom> symptom_of(const Measurement& row) {
  if (row.outcome == Outcome::timed_out) return Symptom::hang;
  if (row.outcome == Outcome::crashed) return Symptom::crash;
  if (row.outcome != Outcome::failed) return std::nullopt;
  if (row.fault == MeasurementFault::wrong_value) return Symptom::wrong_value;
  if (row.fault == MeasurementFault::not_finite) return Symptom::not_finite;
  return Symptom::vendor_error;
}

std::string evidence_of(const Measurement& row) {
  const std::string form = (row.dtype == "f32" || row.dtype == "u8" ? "" : " " + row.dtype) +
                           (row.variant.empty() ? "" : " " + row.variant);
  return fmt::format("{}{}{}{}{}: {}",
                     row.implementation.empty() ? row.backend : row.implementation,
                     row.library ? " from " + *row.library : "",
                     row.device_index > 0 ? fmt::format(" on GPU {}", *row.device_index) : "",
                     row.shape.empty() ? "" : " at " + row.shape, form, row.reason);
}

// The first few, since one fault can spoil every row after it.
text::Strings evidence_of(const Rows& rows) {
  constexpr std::size_t most_lines = 4;
  text::Strings lines;
  for (const Measurement* row : rows) {
    if (lines.size() < most_lines) lines.push_back(evidence_of(*row));
  }
  if (rows.size() > most_lines)
    lines.push_back("and " + text::counted(rows.size() - most_lines, "more row"));
  return lines;
}

// The built-in backend is the control: where it is right, the device is not the first suspect.
std::string remedy(const std::vector<Measurement>& all, const Measurement& faulty) {
  const Device device = faulty.device;
  bool control_is_right = false;
  bool control_fails = false;
  for (const Measurement& row : all) {
    if (row.backend != "builtin" || row.device != device) continue;
    control_is_right = control_is_right || row.verified;
    control_fails = control_fails || is_failure(row.outcome);
  }
  if (!control_fails) {
    return control_is_right ? "reinstall the library named above: the built-in kernel is right on "
                              "the same device"
                            : "run gpuvet bench --backend builtin; if that is right, reinstall the "
                              "library named above";
  }
  if (device == Device::gpu) {
    return "undo any overclock or undervolt, restart and run gpuvet again; if it persists, "
           "reinstall the driver, then suspect the card";
  }
  return "undo any overclock of the CPU or memory and run gpuvet again; if it persists, test the "
         "memory, and report it to gpuvet if that is sound";
}

Finding finding_for(Symptom symptom, const Measurement& first, const std::string& fix) {
  constexpr std::array works{"a matrix multiplication", "a convolution", "a test of the allocator",
                             "a copy"};
  const Device device = first.device;
  const std::string subject =
      fmt::format("{} on the {}",
                  first.label == roof_label ? "a kernel that measures the roofs"
                                            : works.at(static_cast<std::size_t>(first.workload)),
                  device == Device::gpu ? "GPU" : "CPU");
  switch (symptom) {
    case Symptom::wrong_value:
      return {.id = "wrong-result", .summary = subject + " gave a wrong value", .fix = fix};
    case Symptom::not_finite:
      return {.id = "nan-result", .summary = subject + " gave NaN or infinity", .fix = fix};
    case Symptom::hang:
      return {.id = "benchmark-hang",
              .summary = subject + " did not finish",
              .fix = "if the machine is only busy, raise --timeout; otherwise " + fix};
    case Symptom::crash:
      return {.id = "benchmark-crash", .summary = subject + " crashed", .fix = fix};
    case Symptom::vendor_error:
      break;
  }
  if (device == Device::gpu) {
    return {.id = "gpu-backend-error",
            .summary = subject + " ended in an error",
            .fix =
                "if the error is about memory, close the programs that nvidia-smi lists; "
                "otherwise check that the driver and the library support this GPU"};
  }
  return {.id = "cpu-backend-error",
          .severity = Severity::warning,
          .summary = subject + " ended in an error",
          .fix = "try a smaller --size; if that fails too, reinstall the library"};
}

}  // namespace

Findings judge_measurements(const std::vector<Measurement>& measurements) {
  std::map<std::pair<Symptom, Device>, Rows> groups;
  for (const Measurement& row : measurements) {
    if (const auto symptom = symptom_of(row)) groups[{*symptom, row.device}].push_back(&row);
  }
  Findings findings;
  for (const auto& [key, rows] : groups) {
    const auto [symptom, device] = key;
    Finding finding = finding_for(symptom, *rows.front(), remedy(measurements, *rows.front()));
    finding.evidence = evidence_of(rows);
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace gpuvet

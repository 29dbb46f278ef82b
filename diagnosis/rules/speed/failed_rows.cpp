#include <algorithm>
#include <map>

#include "catalog/reasons.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/facts/backend_libraries.h"
#include "core/facts/figure_names.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/environment/tight_limits.h"

namespace gpuvet::rules {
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

Words line_for(const Measurement& row) {
  Words what = bench_name_in(row.implementation.empty() ? row.backend : row.implementation);
  if (row.library) what = say("failed-row.from", {{"what", what}, {"file", *row.library}});
  if (row.device_index > 0)
    what = say("failed-row.on-gpu", {{"what", what}, {"index", *row.device_index}});
  if (!row.shape.empty())
    what = say("failed-row.at", {{"what", what}, {"shape", bench_name_in(row.shape)}});
  const std::string type = row.dtype == "f32" || row.dtype == "u8" ? "" : row.dtype;
  what = list_of(Joint::words, Lines{what, type, bench_name_in(row.variant)});
  return say("failed-row.line", {{"what", what}, {"reason", bench_reason_in(row.reason)}});
}

// The first few, since one fault can spoil every row after it.
Lines lines_for(const Rows& rows) {
  constexpr std::size_t most_lines = 4;
  Lines lines;
  for (const Measurement* row : rows) {
    if (lines.size() < most_lines) lines.push_back(line_for(*row));
  }
  if (rows.size() > most_lines)
    lines.push_back(say("failed-row.more", {{"count", rows.size() - most_lines}}));
  return lines;
}

// The built-in kernels compute in f32. They leave the tensor cores and the f64 units untested.
bool is_beyond_control(const Measurement* row) {
  const auto symptom = symptom_of(*row);
  return row->device == Device::gpu &&
         (symptom == Symptom::wrong_value || symptom == Symptom::not_finite) &&
         ((row->dtype != "f32" && row->dtype != "u8") || row->variant.ends_with(defaults_suffix));
}

// The built-in backend is the control: where it is right, the device is not the first suspect.
Words advice_for(const std::vector<Measurement>& all, Device device, const Rows& failed) {
  bool control_is_right = false;
  bool control_fails = false;
  for (const Measurement& row : all) {
    if (row.backend != "builtin" || row.device != device) continue;
    control_is_right = control_is_right || row.verified;
    control_fails = control_fails || is_failure(row.outcome);
  }
  if (!control_fails) {
    if (std::ranges::all_of(failed, is_beyond_control)) return say("failed-row.fix-library-or-gpu");
    return control_is_right ? say("failed-row.fix-library") : say("failed-row.fix-control");
  }
  return device == Device::gpu ? say("failed-row.fix-gpu") : say("failed-row.fix-cpu");
}

// The variables that are set, and can have led these rows to an instruction that the CPU lacks.
text::Strings kernel_variables_of(const Rows& rows, const Machine& machine) {
  text::Strings names;
  for (const Measurement* row : rows) {
    const BackendLibrary* library = library_of_backend(row->backend);
    const bool is_illegal =
        text::contains(row->reason, "SIGILL") || text::contains(row->reason, "illegal instruction");
    if (library == nullptr || !library->obeys_blindly || !is_illegal) continue;
    for (const std::string& name : text::words(library->kernel_variables)) {
      if (machine.variables.contains(name)) add_once(names, name);
    }
  }
  return names;
}

Claim claim_for(Symptom symptom, const Measurement& first, const Words& advice) {
  const bool on_gpu = first.device == Device::gpu;
  const Words work = first.label == roof_label ? say("failed-row.roof-kernel")
                                               : say("workload." + name_of(first.workload));
  const Words subject =
      say("failed-row.subject", {{"work", work}, {"device", on_gpu ? "GPU" : "CPU"}});
  switch (symptom) {
    case Symptom::wrong_value:
      return {Code::wrong_result, say("wrong-result.summary", {{"subject", subject}}), {}, advice};
    case Symptom::not_finite:
      return {Code::nan_result, say("nan-result.summary", {{"subject", subject}}), {}, advice};
    case Symptom::hang:
      return {Code::benchmark_hang,
              say("benchmark-hang.summary", {{"subject", subject}}),
              {},
              say("benchmark-hang.fix", {{"advice", advice}})};
    case Symptom::crash:
      return {Code::benchmark_crash,
              say("benchmark-crash.summary", {{"subject", subject}}),
              {},
              advice};
    case Symptom::vendor_error:
      break;
  }
  const Words summary = say("failed-row.error", {{"subject", subject}});
  if (!on_gpu) return {Code::cpu_backend_error, summary, {}, say("cpu-backend-error.fix")};
  return {Code::gpu_backend_error, summary, {}, say("gpu-backend-error.fix")};
}

// A cuBLAS that refuses to work, and that no framework loads, stops nothing that the user does.
bool is_bystander(const Situation& situation, const Measurement& row) {
  const auto loads_it = [&](const Framework& framework) {
    return !framework.run.used_gpu &&
           (find_by(framework.on_import.libraries, &Library::path, row.library) != nullptr ||
            find_by(framework.on_gpu_use.libraries, &Library::path, row.library) != nullptr);
  };
  const auto shows_gpu_works = [](const Measurement& other) {
    return other.device == Device::gpu && other.verified;
  };
  return situation.is_check() && row.library &&
         std::ranges::none_of(situation.packages, loads_it) &&
         std::ranges::any_of(situation.facts.measurements, shows_gpu_works);
}

Severity severity_on_gpu(const Situation& situation, Symptom symptom) {
  if (!situation.gpu_expected) return Severity::note;
  const bool only_bystanders =
      std::ranges::all_of(situation.facts.measurements, [&](const Measurement& row) {
        return row.device != Device::gpu || !is_failure(row.outcome) ||
               is_bystander(situation, row);
      });
  return symptom == Symptom::vendor_error && only_bystanders ? Severity::warning : Severity::error;
}

// The built-in kernels need only the driver, so their failure is not a library's.
Layer layer_of(Device device, const Rows& rows) {
  if (device == Device::cpu || std::ranges::all_of(rows, is_beyond_control)) return Layer::none;
  return std::ranges::any_of(rows, [](const Measurement* row) { return row->backend == "builtin"; })
             ? Layer::gpu
             : Layer::cuda;
}

}  // namespace

// One claim for each kind of fault on each device, however many backends show it.
Claims failed_rows(const Situation& situation) {
  const auto& measurements = situation.facts.measurements;
  Claims claims;
  for (const Device device : {Device::gpu, Device::cpu}) {
    std::map<Symptom, Rows> groups;
    for (const Measurement& row : measurements) {
      if (const auto symptom = symptom_of(row); symptom && row.device == device)
        groups[*symptom].push_back(&row);
    }
    for (const auto& [symptom, rows] : groups) {
      Claim& claim = claims.emplace_back(
          claim_for(symptom, *rows.front(), advice_for(measurements, device, rows)));
      claim.evidence = lines_for(rows);
      const text::Strings forced = kernel_variables_of(rows, situation.machine);
      if (!forced.empty()) {
        claim.remedy =
            Remedy(say("benchmark-crash.fix-variable", {{"names", list_of(Joint::all, forced)}}))
                .or_else(claim.remedy);
      }
      const Lines limits = tight_limits_of(situation.machine);
      if (!limits.empty() && symptom != Symptom::wrong_value && symptom != Symptom::not_finite)
        claim.remedy = say("failed-row.fix-limits", {{"limits", list_of(Joint::all, limits)}});
      claim.layer = layer_of(device, rows);
      if (device == Device::gpu) claim.severity = severity_on_gpu(situation, symptom);
    }
  }
  return claims;
}

}  // namespace gpuvet::rules

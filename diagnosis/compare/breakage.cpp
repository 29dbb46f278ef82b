#include "diagnosis/compare/breakage.h"

#include <algorithm>

#include "catalog/change_words.h"
#include "core/base/lists.h"

namespace gpuvet::compare {
namespace {

// From the least likely to the likeliest.
enum class Bearing {
  none,
  remote,
  search_path,
  gpu_software,
  python,
  gpu,
  failing_library,
  needed_framework,
  own_framework
};

bool is_stopped_in(const Run& run, const std::string& name) {
  return std::ranges::any_of(run.errors, [&](const RunError& one) { return has(one.stops, name); });
}

bool has_error(const Run& run, const RunError& error) {
  const auto was_stopped = [&](const std::string& name) { return is_stopped_in(run, name); };
  return find_by(run.errors, &RunError::id, error.id) != nullptr &&
         std::ranges::all_of(error.stops, was_stopped);
}

text::Strings stopped_by(const Breakage& breakage) {
  text::Strings names;
  for (const RunError* error : breakage.errors) {
    for (const std::string& name : error->stops) add_once(names, name);
  }
  return names;
}

Bearing bearing_of_framework(const std::string& name, const Breakage& breakage) {
  const text::Strings stopped = stopped_by(breakage);
  if (stopped.empty() || has(stopped, name)) return Bearing::own_framework;
  for (const auto& [user, needs] : breakage.after->frameworks) {
    if (has(stopped, user) && has(needs, name)) return Bearing::needed_framework;
  }
  return Bearing::none;
}

bool lies_below_python(const Breakage& breakage) {
  return breakage.errors.empty() || breakage.errors.front()->layer == Layer::gpu ||
         breakage.errors.front()->layer == Layer::driver;
}

Bearing bearing_of_software(const AspectChange& change) {
  const Difference& difference = change.difference;
  const bool is_for_gpu = change.aspect.device == Device::gpu;
  // A library in another folder, or behind a row, tells nothing.
  if (difference.kind == DifferenceKind::library) {
    return is_for_gpu && !change.only_moved && !change.aspect.needs_both ? Bearing::gpu_software
                                                                         : Bearing::none;
  }
  if (difference.name == "Python" || difference.name == "numpy") return Bearing::python;
  if (is_for_gpu) return Bearing::gpu_software;
  return difference.after ? Bearing::none : Bearing::remote;
}

bool fails_in(const Run& run, const std::string& backend) {
  return std::ranges::any_of(run.rows, [&](const auto& entry) {
    return entry.second.failed && entry.first.backend == backend;
  });
}

Bearing bearing_of_variable(const AspectChange& change, const Breakage& breakage) {
  if (change.aspect.device == Device::gpu)
    return lies_below_python(breakage) ? Bearing::gpu : Bearing::search_path;
  if (fails_in(*breakage.after, change.aspect.backend)) return Bearing::failing_library;
  const std::string& name = change.difference.name;
  return name.ends_with("PATH") || name == "LD_PRELOAD" ? Bearing::search_path : Bearing::none;
}

Bearing bearing_of(const AspectChange& change, const Breakage& breakage) {
  const Aspect& aspect = change.aspect;
  const bool is_low = lies_below_python(breakage);
  if (!aspect.framework.empty()) {
    // The driver was asked without any framework.
    if (is_low && breakage.after->gpu_broken) return Bearing::none;
    return bearing_of_framework(aspect.framework, breakage);
  }
  const Bearing of_gpu = is_low ? Bearing::gpu : Bearing::remote;
  const std::string& name = change.difference.name;
  switch (change.difference.kind) {
    case DifferenceKind::hardware:
      return aspect.device == Device::gpu && !aspect.workload && !is_symptom(change.difference)
                 ? of_gpu
                 : Bearing::none;
    case DifferenceKind::driver:
      return aspect.needs_both ? Bearing::none : of_gpu;
    case DifferenceKind::variable:
      return bearing_of_variable(change, breakage);
    case DifferenceKind::library:
    case DifferenceKind::package:
      return is_low ? Bearing::none : bearing_of_software(change);
    case DifferenceKind::system:
      return is_low && name == "kernel" ? Bearing::remote : Bearing::none;
    default:
      return Bearing::none;
  }
}

Words summary_of_breakage(const Breakage& breakage) {
  const Run& before = *breakage.before;
  if (breakage.errors.empty()) {
    return say("check-now-fails.summary-lost-gpu",
               {{"before", before.file}, {"after", breakage.after->file}});
  }
  text::Strings worked = breakage.errors.front()->stops;
  std::erase_if(worked, [&](const std::string& name) {
    return !before.frameworks.contains(name) || is_stopped_in(before, name);
  });
  if (worked.empty()) {
    return say("check-now-fails.summary-plain", {{"before", before.file},
                                                 {"after", breakage.after->file},
                                                 {"error", breakage.first_error()}});
  }
  return say("check-now-fails.summary", {{"what", list_of(Joint::all, worked)},
                                         {"count", worked.size()},
                                         {"before", before.file},
                                         {"after", breakage.after->file},
                                         {"error", breakage.first_error()}});
}

}  // namespace

Words Breakage::first_error() const {
  return errors.empty() ? say("check-now-fails.lost-gpu") : Words(errors.front()->summary);
}

std::optional<Breakage> breakage_between(const Run& before, const Run& after) {
  if (!before.is_check() || !after.is_check()) return std::nullopt;
  Breakage breakage{&before, &after};
  for (const RunError& error : after.errors) {
    if (!has_error(before, error)) breakage.errors.push_back(&error);
  }
  const bool lost_gpu =
      before.status == VerdictStatus::gpu_works && after.status == VerdictStatus::cpu_only;
  if (breakage.errors.empty() && !lost_gpu) return std::nullopt;
  return breakage;
}

std::vector<std::size_t> explanations(const std::vector<AspectChange>& changes,
                                      const Breakage& breakage) {
  std::vector<Bearing> bearings;
  std::vector<std::size_t> indices;
  for (const AspectChange& change : changes) {
    bearings.push_back(bearing_of(change, breakage));
    if (bearings.back() != Bearing::none) indices.push_back(bearings.size() - 1);
  }
  std::ranges::stable_sort(indices, std::greater{}, [&](std::size_t at) { return bearings[at]; });
  return indices;
}

std::vector<Difference> mark_explanations(std::vector<AspectChange>& changes,
                                          const std::vector<std::size_t>& ranked) {
  constexpr std::size_t most_explanations = 5;
  std::vector<Difference> marked;
  for (std::size_t i = 0; i < std::min(ranked.size(), most_explanations); ++i) {
    changes[ranked[i]].difference.suspected = true;
    marked.push_back(changes[ranked[i]].difference);
  }
  return marked;
}

Claim claim_of(const Breakage& breakage, const std::vector<Difference>& suspects) {
  Lines lines;
  for (const RunError* error : breakage.errors)
    lines.push_back(say("check-now-fails.error", {{"summary", error->summary}, {"id", error->id}}));
  for (const Difference& one : suspects) {
    lines.push_back(say("check-now-fails.differs",
                        {{"name", name_in_words(one)}, {"change", change_in_words(one)}}));
  }
  if (suspects.empty()) lines.push_back(say("check-now-fails.no-difference"));
  return {Code::check_now_fails, summary_of_breakage(breakage), lines,
          breakage.errors.empty()
              ? say("check-now-fails.fix-lost-gpu")
              : say("check-now-fails.fix", {{"file", breakage.after->quoted_file()}})};
}

Words unbroken_summary(const Run& before, const Run& after) {
  Lines sentences{
      say("compare-verdict.nothing-broke", {{"before", before.file}, {"after", after.file}})};
  if (const auto fixed = breakage_between(after, before)) {
    sentences.push_back(fixed->errors.empty()
                            ? sentence(summary_of_breakage(*fixed))
                            : say("compare-verdict.fixed",
                                  {{"before", before.file}, {"error", fixed->first_error()}}));
  }
  if (!after.errors.empty()) {
    sentences.push_back(
        say("compare-verdict.fails-in-both", {{"error", after.errors.front().summary}}));
  }
  return list_of(Joint::sentences, sentences);
}

}  // namespace gpuvet::compare

#include "reports/views/stack.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/lists.h"
#include "core/base/path.h"

namespace gpuvet::reports {
namespace {

enum Place : std::size_t { at_gpu, at_driver, at_cuda, at_python, at_framework, at_extensions };

// "cublas" of libcublas.so.12 and of cublas64_12.dll.
std::string library_stem(std::string_view name) {
  std::string stem = text::lower(path::filename(std::string(name)));
  if (stem.starts_with("lib")) stem.erase(0, 3);
  return stem.substr(0, stem.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
}

bool is_cuda_library(std::string_view name) {
  constexpr std::array stems{"cudart", "cublas",   "cublaslt",   "cudnn",    "cufft",
                             "curand", "cusparse", "cusparselt", "cusolver", "cupti",
                             "cufile", "nvrtc",    "nvjitlink",  "nccl",     "nvtoolsext"};
  return has(stems, library_stem(name));
}

bool is_extension(const Framework& one) { return !one.computes || !one.needs.empty(); }

// An extension that wants other CUDA libraries than its framework is at fault itself.
std::vector<const LoadPrediction*> predictions_in(const Record& record) {
  std::vector<const LoadPrediction*> all;
  for (const Framework& one : record.frameworks) {
    if (!is_extension(one)) append(all, {&one.on_import, &one.on_gpu_use});
  }
  return all;
}

text::Strings faulty_cuda_libraries(const Record& record) {
  text::Strings names;
  for (const LoadPrediction* prediction : predictions_in(record)) {
    for (const LoadProblem& problem : prediction->problems) {
      if (is_cuda_library(problem.library)) add_once(names, problem.library);
    }
  }
  return names;
}

LayerState state_after(Outcome outcome) {
  if (is_failure(outcome)) return LayerState::stopped;
  if (outcome == Outcome::unknown) return LayerState::unknown;
  return outcome == Outcome::passed ? LayerState::ok : LayerState::skipped;
}

StackLayer layer_of_check(const Record& record, const std::string& name) {
  const Check* check = find_by(record.checks, &Check::name, name);
  if (check == nullptr) return {name, LayerState::unknown};
  return {name, state_after(check->outcome), {{.note = check->detail}}};
}

// What the frameworks load; or, without a framework, what was found on the machine.
StackLayer cuda_layer(const Record& record) {
  std::vector<const std::vector<Library>*> lists;
  for (const LoadPrediction* one : predictions_in(record)) lists.push_back(&one->libraries);
  if (lists.empty()) lists.push_back(&record.libraries);
  const text::Strings faulty = faulty_cuda_libraries(record);
  StackLayer layer{.title = "CUDA libraries"};
  for (const auto& [stem, title] :
       {std::pair{"cudart", "Runtime"}, {"cublas", "cuBLAS"}, {"cudnn", "cuDNN"}}) {
    for (const auto* list : lists) {
      for (const Library& library : *list) {
        if (!library.path || library_stem(library.name) != stem || has(faulty, library.name) ||
            find_by(layer.parts, &StackPart::name, title) != nullptr)
          continue;
        layer.parts.push_back({title, library.version ? library.version->str() : ""});
        layer.state = LayerState::ok;
      }
    }
  }
  for (const std::string& name : faulty) layer.parts.push_back({path::filename(name), "", true});
  if (!faulty.empty()) layer.state = LayerState::unknown;
  if (layer.parts.empty()) layer.parts.push_back({.note = "none seen"});
  return layer;
}

StackLayer python_layer(const Record& record) {
  StackLayer layer = layer_of_check(record, "Python");
  if (record.python && layer.state == LayerState::ok)
    layer.parts = {{record.python->version.str(), name_of(record.python->kind)}};
  return layer;
}

StackLayer package_layer(const Record& record, bool of_extensions) {
  StackLayer layer{.title = of_extensions ? "Extensions" : "Framework"};
  for (const Framework& one : record.frameworks) {
    if (is_extension(one) != of_extensions) continue;
    const Check* check = find_by(record.checks, &Check::name, one.name);
    const Outcome outcome = check == nullptr ? Outcome::unknown : check->outcome;
    layer.parts.push_back({one.name, one.version, is_failure(outcome)});
    if (one.build == Build::cpu && !of_extensions) layer.parts.back().note += ", CPU build";
    layer.state = std::max(layer.state, state_after(outcome));
  }
  if (layer.parts.empty() && !of_extensions) layer.parts.push_back({.note = "none checked"});
  return layer;
}

// The built-in kernels need only the driver, so their failure is not a library's.
std::optional<Place> place_of_benchmark_error(const Record& record) {
  std::optional<Place> place;
  for (const Measurement& row : record.measurements) {
    if (!is_failure(row.outcome)) continue;
    if (row.device == Device::cpu) return std::nullopt;
    place = row.backend == "builtin" ? at_gpu : place.value_or(at_cuda);
  }
  return place;
}

std::optional<Place> place_of_error(const Record& record, const Finding& error) {
  const auto is_one_of = [&](const text::Strings& ids) { return has(ids, error.id); };
  for (const auto& [name, place] : {std::pair{"GPU", at_gpu}, {"Driver", at_driver}}) {
    const Check* check = find_by(record.checks, &Check::name, name);
    if (check != nullptr && check->detail == error.summary) return place;
  }
  if (error.id.starts_with("driver-") || error.id == "ptx-too-new") return at_driver;
  if (is_one_of(
          {"wrong-result", "nan-result", "benchmark-hang", "benchmark-crash", "gpu-backend-error"}))
    return place_of_benchmark_error(record);
  if (is_one_of({"gpu-busy", "gpu-memory-short"})) return at_gpu;
  const auto is_named = [&](const std::string& name) {
    return text::contains(error.summary, path::filename(name));
  };
  if (is_one_of({"cublas-parts-mixed", "cudnn-parts-mixed", "cudnn-older-than-build",
                 "cuda-library-mismatch"}) ||
      std::ranges::any_of(faulty_cuda_libraries(record), is_named))
    return at_cuda;
  std::optional<Place> place;
  for (const Framework& one : record.frameworks) {
    if (has(error.stops, one.name))
      place = is_extension(one) ? place.value_or(at_extensions) : at_framework;
  }
  return place;
}

}  // namespace

Stack stack_of(const Record& record) {
  if (record.command != "check" || find_by(record.checks, &Check::name, "GPU") == nullptr)
    return {};
  Stack stack{{layer_of_check(record, "GPU"), layer_of_check(record, "Driver"), cuda_layer(record),
               python_layer(record), package_layer(record, false), package_layer(record, true)}};
  for (const Finding& finding : record.findings) {
    if (finding.severity != Severity::error) continue;
    const auto place = place_of_error(record, finding);
    add_once(place ? stack.layers[*place].causes : stack.elsewhere, finding.id);
    if (!place) continue;
    stack.layers[*place].state = LayerState::broken;
    // Python is where the two halves meet, so the link that breaks is the one that faces it.
    stack.layers[*place < at_python ? *place + 1 : *place].cut_off = true;
  }
  if (stack.layers.back().parts.empty()) stack.layers.pop_back();
  return stack;
}

}  // namespace gpuvet::reports

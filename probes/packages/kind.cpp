#include "probes/packages/kind.h"

#include <fmt/core.h>

#include "catalog/tables/nvidia_libraries.h"
#include "probes/packages/windows_start_up.h"

namespace gpuvet {

std::optional<std::string> assigned_string(std::string_view source, std::string_view variable) {
  for (const auto line : text::lines(source)) {
    const auto equals = line.find('=');
    if (equals == std::string_view::npos || !line.starts_with(variable) ||
        text::trim(line.substr(0, line.find_first_of(":="))) != variable) {
      continue;
    }
    const auto pieces = text::split(text::trim(line.substr(equals + 1)), "'\"");
    if (pieces.size() >= 3 && pieces[0].empty()) return pieces[1];
  }
  return std::nullopt;
}

namespace {

void open_parts_of(ProcessModel& process, const Library& cudnn) {
  if (!cudnn.path || !cudnn.version) return;
  const Version& version = *cudnn.version;
  // Those that a convolution needs. The engines are opened by the graph part.
  const std::map<int, text::Strings> parts{
      {8, {"ops_infer", "cnn_infer"}},
      {9, {"graph", "ops", "cnn", "engines_precompiled", "engines_runtime_compiled", "heuristic"}}};
  const auto needed = parts.find(version.major());
  if (needed == parts.end()) return;
  for (const auto& part : needed->second) {
    const auto graph = process.loaded("cudnn_graph");
    const bool is_engine = part.starts_with("engines") || part == "heuristic";
    const std::string caller = is_engine && graph ? *graph->path : *cudnn.path;
    if (process.site().os() == Os::windows) {
      const std::string name = fmt::format("cudnn_{}64_{}.dll", part, version.major());
      if (process.open_first_of({name}, name, caller)) open_zlib_for_cudnn(process, part);
      continue;
    }
    const std::string bare = fmt::format("libcudnn_{}.so", part);
    const std::string usual = fmt::format("{}.{}", bare, version.major());
    const std::string minor = fmt::format("{}.{}", usual, version.minor());
    // cuDNN 9 asks for the fullest name first, so that its own part wins wherever that exists.
    process.open_first_of(
        version.major() == 8
            ? text::Strings{usual}
            : text::Strings{fmt::format("{}.{}", minor, version.part(2)), minor, usual, bare},
        usual, caller);
  }
}

}  // namespace

void model_cudnn_parts(ProcessModel& process) {
  if (const auto cudnn = process.loaded("cudnn")) open_parts_of(process, *cudnn);
}

void model_cudnn_parts_in(ProcessModel& process, const LoadPrediction& loaded) {
  for (const Library& library : loaded.libraries) {
    if (library_stem(library.name) == "cudnn") open_parts_of(process, library);
  }
}

}  // namespace gpuvet

#include <algorithm>

#include "core/base/path.h"
#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

Claims stale_cuda_path_of(const Situation& situation, const Examined& package) {
  if (package.absent_dll_folder.empty()) return {};
  const Machine& machine = situation.machine;
  const auto toolkit = std::ranges::find_if(machine.toolkits, [&](const Toolkit& one) {
    return !path::is_within(package.absent_dll_folder, one.path);
  });
  return only(
      about(package, Stage::import,
            {.code = Code::cuda_path_stale,
             .summary = say("cuda-path-stale.summary", {{"name", package.name}}),
             .evidence = {say("cuda-path-stale.absent", {{"folder", package.absent_dll_folder}})},
             .remedy = toolkit != machine.toolkits.end()
                           ? set_variable(machine.shell, "CUDA_PATH", toolkit->path)
                           : say("cuda-path-stale.fix"),
             .depth = Depth::build,
             .predicts = {{{Signature::missing_folder}}},
             .refuted_by_import = true}));
}

}  // namespace

// CUDA_PATH names a toolkit that is gone, and a package's import adds its folders.
Claims stale_cuda_path(const Situation& situation) {
  return of_each_package(situation, stale_cuda_path_of);
}

}  // namespace gpuvet::rules

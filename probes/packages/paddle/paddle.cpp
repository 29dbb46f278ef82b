#include <fmt/core.h>

#include "core/base/path.h"
#include "embedded/paddle_adapter.h"
#include "probes/packages/compile_tools.h"
#include "probes/packages/kind.h"
#include "probes/packages/windows_start_up.h"

namespace gpuvet {
namespace {

void describe_paddle(const Site& site, Framework& paddle) {
  const std::string source =
      site.host.read_or_empty(path::join(paddle.location, "version/__init__.py")) +
      site.host.read_or_empty(path::join(paddle.location, "version.py"));
  paddle.version = assigned_string(source, "full_version").value_or(paddle.version);
  const auto cuda = assigned_string(source, "cuda_version");
  paddle.cuda_version = Version::parse(cuda.value_or(""));
  paddle.cudnn_version = Version::parse(assigned_string(source, "cudnn_version").value_or(""));
  if (paddle.cuda_version || paddle.package == "paddlepaddle-gpu") paddle.build = Build::cuda;
  if (cuda == "False") paddle.build = Build::cpu;
  if (paddle.package.ends_with("-xpu") || paddle.package.ends_with("-dcu"))
    paddle.build = Build::other;
}

void model_paddle_import(ProcessModel& process, Framework& paddle) {
  // The module was fluid/core_avx until 2.3, and fluid/libpaddle until 2.5.
  const Host& host = process.site().host;
  const std::string base = path::join(paddle.location, "base");
  const bool has_base =
      host.is_file(path::join(base, "core.py")) || !host.matching(base, "libpaddle.").empty();
  const std::string folder = has_base ? base : path::join(paddle.location, "fluid");
  const bool is_old = !host.matching(folder, "core_avx.").empty();
  const bool windows = process.site().os() == Os::windows;
  if (windows) add_paddle_folders_on_windows(process, paddle, folder);
  paddle.native_modules = {process.import_extension(folder, is_old ? "core_avx" : "libpaddle")};
  if (windows) preload_paddle_on_windows(process, paddle);
  if (paddle.build == Build::cuda) paddle.compile_tools = extension_tools(process.site());
}

// Paddle opens CUDA's libraries by name: in the folder that a flag gives, then by the ordinary
// search, and cuDNN also in /usr/local/cuda. Before 3.0 it asks only for the unversioned name.
void open_by_name(ProcessModel& process, const Framework& paddle, const std::string& stem,
                  const std::optional<Version>& version) {
  const Host& host = process.site().host;
  const bool is_cudnn = stem == "cudnn";
  const std::string bare = "lib" + stem + ".so";
  text::Strings names;
  if (Version::parse(paddle.version) >= Version{3} && version) {
    const std::string versioned = fmt::format("{}.{}", bare, version->major());
    for (const std::string& folder : {stem, "cu" + std::to_string(version->major())}) {
      names.push_back(path::join(path::parent(paddle.location),
                                 fmt::format("nvidia/{}/lib/{}", folder, versioned)));
    }
    names.push_back(versioned);
  }
  if (const auto folder = host.variable("FLAGS_" + (stem == "cublas" ? "cuda" : stem) + "_dir")) {
    names.push_back(path::join(*folder, bare));
  }
  names.push_back(bare);
  if (is_cudnn) names.push_back("/usr/local/cuda/lib64/" + bare);
  const auto phi = process.loaded("phi");
  process.open_first_of(names, bare, phi ? *phi->path : paddle.native_modules.front());
}

void model_paddle_gpu_use(ProcessModel& process, const Framework& paddle) {
  if (process.site().os() == Os::windows) {
    open_paddle_cuda_on_windows(process, paddle);
  } else {
    open_by_name(process, paddle, "cublas", paddle.cuda_version);
    open_by_name(process, paddle, "cudnn", paddle.cudnn_version);
  }
  model_cudnn_parts(process);
}

void model_paddle_several_gpus(ProcessModel& process, const Framework& paddle) {
  if (process.site().os() != Os::windows) open_by_name(process, paddle, "nccl", Version{2});
}

}  // namespace

FrameworkKind paddle_kind() {
  return {.name = "Paddle",
          .module = "paddle",
          .package = "paddlepaddle-gpu",
          .describe = describe_paddle,
          .model_import = model_paddle_import,
          .model_gpu_use = model_paddle_gpu_use,
          .model_several_gpus = model_paddle_several_gpus,
          .adapter = embedded::paddle_adapter};
}

}  // namespace gpuvet

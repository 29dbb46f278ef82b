#include <map>

#include "core/base/path.h"
#include "embedded/deepspeed_adapter.h"
#include "probes/packages/compile_tools.h"
#include "probes/packages/kind.h"

namespace gpuvet {
namespace {

// The values of a line such as `installed_ops={'cpu_adam': True, 'async_io': False}`.
std::map<std::string, std::string> assigned_dict(std::string_view source, std::string_view name) {
  std::map<std::string, std::string> values;
  for (const auto& item : text::split(text::value_of(source, name, '=').value_or(""), ",")) {
    const auto pair = text::split(item, ":");
    constexpr std::string_view wrapping = " {}'\"";
    if (pair.size() == 2) {
      values.emplace(text::trim(pair[0], wrapping), text::trim(pair[1], wrapping));
    }
  }
  return values;
}

// Its setup.py writes down which ops it compiled, and for what. The rest are compiled at first use.
void describe_deepspeed(const Site& site, Framework& deepspeed) {
  const std::string source =
      site.host.read_or_empty(path::join(deepspeed.location, "git_version_info_installed.py"));
  deepspeed.version = assigned_string(source, "version").value_or(deepspeed.version);
  for (const auto& [op, is_built] : assigned_dict(source, "installed_ops")) {
    if (is_built == "True" || is_built == "1") deepspeed.prebuilt_ops.push_back(op);
  }
  if (deepspeed.prebuilt_ops.empty()) return;
  auto torch = assigned_dict(source, "torch_info");
  deepspeed.torch_fit = {.built_for = Version::parse(torch["version"]),
                         .source = FitSource::build_info};
  const auto cuda = Version::parse(torch["cuda_version"]);
  const bool for_cuda = cuda > Version{0} && assigned_string(source, "accelerator_name") != "cpu";
  deepspeed.build = for_cuda ? Build::cuda : Build::cpu;
  if (for_cuda) deepspeed.cuda_version = cuda;
}

void model_deepspeed_import(ProcessModel& process, Framework& deepspeed) {
  deepspeed.compile_tools = deepspeed_tools(process.site());
}

}  // namespace

FrameworkKind deepspeed_kind() {
  return {.name = "DeepSpeed",
          .module = "deepspeed",
          .package = "deepspeed",
          .computes = false,
          .describe = describe_deepspeed,
          .model_import = model_deepspeed_import,
          .adapter = embedded::deepspeed_adapter,
          .needs = {"torch"},
          .uses_first_gpu_only = true};
}

}  // namespace gpuvet

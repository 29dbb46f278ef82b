#include "core/base/path.h"
#include "embedded/triton_adapter.h"
#include "probes/packages/compile_tools.h"
#include "probes/packages/kind.h"
#include "probes/packages/windows_start_up.h"

namespace gpuvet {
namespace {

// Triton compiles at run time, and from 3.0 on it does so for whichever back ends it carries.
void describe_triton(const Site& site, Framework& triton) {
  const std::string source = site.host.read_or_empty(path::join(triton.location, "__init__.py"));
  triton.version = assigned_string(source, "__version__").value_or(triton.version);
  const std::string backends = path::join(triton.location, "backends");
  const bool for_nvidia =
      !site.host.is_folder(backends) || site.host.is_folder(path::join(backends, "nvidia"));
  triton.build = for_nvidia ? Build::cuda : Build::other;
}

void model_triton_import(ProcessModel& process, Framework& triton) {
  if (process.site().os() == Os::windows) prepare_triton_on_windows(process, triton);
  triton.native_modules = {
      process.import_extension(path::join(triton.location, "_C"), "libtriton")};
  triton.compile_tools = triton_tools(process.site(), triton);
}

}  // namespace

FrameworkKind triton_kind() {
  return {.name = "Triton",
          .module = "triton",
          .package = "triton",
          .computes = false,
          .describe = describe_triton,
          .model_import = model_triton_import,
          .adapter = embedded::triton_adapter};
}

}  // namespace gpuvet

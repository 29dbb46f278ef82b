#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/base/path.h"
#include "embedded/extension_adapter.h"
#include "probes/packages/frameworks.h"

namespace gpuvet {
namespace {

// It carries one library for each CUDA, and takes the one for PyTorch's.
void describe_bitsandbytes(const Site& site, Framework& bitsandbytes) {
  const auto cuda = described(site, kind_of("torch")).cuda_version;
  bitsandbytes.build = cuda ? Build::cuda : Build::cpu;
  bitsandbytes.cuda_version = cuda;
}

void model_bitsandbytes_import(ProcessModel& /*process*/, Framework& /*bitsandbytes*/) {}

void model_bitsandbytes_gpu_use(ProcessModel& process, const Framework& bitsandbytes) {
  const Host& host = process.site().host;
  const Version& cuda = *bitsandbytes.cuda_version;
  const char* suffix = process.site().os() == Os::windows ? ".dll" : ".so";
  const auto forced = host.variable("BNB_CUDA_VERSION");
  std::string file = path::join(
      bitsandbytes.location,
      fmt::format("libbitsandbytes_cuda{}{}",
                  forced.value_or(fmt::format("{}{}", cuda.major(), cuda.minor())), suffix));
  // Later releases fall back on the nearest of the same major version, an older one first.
  const bool falls_back = text::contains(
      host.read_or_empty(path::join(bitsandbytes.location, "cextension.py")), "same major");
  const auto others = host.matching(bitsandbytes.location,
                                    fmt::format("libbitsandbytes_cuda{}", cuda.major()), suffix);
  if (!forced && falls_back && !others.empty()) {
    const auto later = std::ranges::upper_bound(others, file);
    file = later == others.begin() ? *later : *std::prev(later);
  }
  process.load({.kind = LoadRequest::Kind::ctypes, .target = file});
}

}  // namespace

FrameworkKind bitsandbytes_kind() {
  return {.name = "bitsandbytes",
          .module = "bitsandbytes",
          .package = "bitsandbytes",
          .computes = false,
          .describe = describe_bitsandbytes,
          .model_import = model_bitsandbytes_import,
          .model_gpu_use = model_bitsandbytes_gpu_use,
          .adapter = embedded::extension_adapter,
          .needs = {"torch"}};
}

}  // namespace gpuvet

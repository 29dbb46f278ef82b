#include "probes/python/bench_script.h"

#include <fmt/core.h>

#include "core/base/shell.h"
#include "embedded/framework_bench.h"

namespace gpuvet {

std::string framework_bench_script(std::string_view request_json) {
  return fmt::format("{}\nmain({})\n", embedded::framework_bench,
                     shell::python_literal(request_json));
}

}  // namespace gpuvet

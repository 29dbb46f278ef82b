#pragma once

#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/text.h"

namespace gpuvet {

// The interpreter's arguments, which make it run what is on its stdin.
text::Strings worker_arguments(const std::string& interpreter);

// One framework to check, after `imported_first`.
struct FrameworkJob {
  std::string module;
  text::Strings imported_first;
  text::Strings native_modules;
  std::string adapter_source;
  GPUVET_FIELDS(module, imported_first, native_modules, adapter_source)
};

struct WorkerRequest {
  std::vector<FrameworkJob> jobs;  // Done in one process, up to the first that fails.
  std::string scratch;             // A folder for files, which the caller removes; may be empty.
  int capability = 0;              // Of the first GPU, such as 86; 0 where there is none.
  GPUVET_FIELDS(jobs, scratch, capability)
};

// What to put on that stdin.
std::string worker_script(const WorkerRequest& request);
// The same to run each start-up hook of the site folders that follow the arguments.
std::string start_hooks_script();

}  // namespace gpuvet

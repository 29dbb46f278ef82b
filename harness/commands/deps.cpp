#include <utility>

#include "diagnosis/write_up/write_up.h"
#include "harness/commands/commands.h"
#include "harness/commands/survey.h"
#include "probes/loader/dependencies.h"
#include "probes/loader/windows_dependencies.h"
#include "probes/machine/gpu_code.h"

namespace gpuvet {

Result<Record> run_deps(const Host& host, const Options& options) {
  auto record = start_record(host, Inquiry::deps, options);
  if (!record) return record;
  if (!record->python && is_windows_binary({host, *record->machine, nullptr}, options.file))
    record->python = windows_python_around(host, options.file);
  // A .pyd is loaded only by Python, whose version decides where its DLLs are looked for.
  if (host.os() == Os::windows && text::lower(options.file).ends_with(".pyd"))
    (void)add_active_python(host, *record);
  const Site site(host, *record->machine, record->python ? &*record->python : nullptr);
  auto prediction = predict_dependencies(site, options.file);
  if (!prediction) return prediction.error();
  record->gpu_code = gpu_code_of(host, prediction->libraries);
  record->libraries = std::exchange(prediction->libraries, {});
  record->dependencies = *std::move(prediction);
  write_up(*record);
  return record;
}

}  // namespace gpuvet

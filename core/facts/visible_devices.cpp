#include "core/facts/visible_devices.h"

#include "core/base/text.h"

namespace gpuvet {

std::string visible_devices_for(const Machine& machine, const std::vector<int>& indices) {
  // CUDA numbers the entries of a value that is set already from 0.
  const auto now = machine.variables.find(visible_devices_variable);
  const auto entries =
      now != machine.variables.end() ? text::split(now->second, ",") : text::Strings{};
  text::Strings kept;
  for (const int index : indices) {
    const auto at = static_cast<std::size_t>(index);
    kept.push_back(at < entries.size() ? std::string(text::trim(entries[at]))
                                       : std::to_string(index));
  }
  return text::join(kept, ",");
}

std::vector<int> working_gpus(const FrameworkRun& run) {
  std::vector<int> indices;
  for (const GpuTrial& trial : run.gpus) {
    if (trial.outcome == Outcome::passed) indices.push_back(trial.index);
  }
  return indices;
}

}  // namespace gpuvet

#include "core/facts/architecture.h"

#include "core/base/text.h"

namespace gpuvet {

std::optional<Architecture> Architecture::parse(std::string_view text) {
  for (const std::string_view prefix : {"sm_", "compute_", "sm"}) {
    if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  }
  char suffix = '\0';
  if (text.ends_with('a') || text.ends_with('f')) {
    suffix = text.back();
    text.remove_suffix(1);
  }
  const auto number = text::to_integer(text);
  if (!number || *number < 10 || *number > 999) return std::nullopt;
  return Architecture{static_cast<int>(*number), suffix};
}

std::string Architecture::name(std::string_view prefix) const {
  std::string text = std::string(prefix) + std::to_string(number);
  if (suffix != '\0') text += suffix;
  return text;
}

bool Architecture::cubin_runs_on(const Version& gpu) const {
  const int target = of(gpu).number;
  return suffix == 'a' ? number == target : number / 10 == target / 10 && number <= target;
}

bool Architecture::ptx_compiles_for(const Version& gpu) const {
  return suffix == '\0' ? number <= of(gpu).number : cubin_runs_on(gpu);
}

}  // namespace gpuvet

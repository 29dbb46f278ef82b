#pragma once

#include <algorithm>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/version.h"

namespace gpuvet {

// What GPU code is compiled for, such as the 90a of sm_90a.
struct Architecture {
  int number = 0;
  char suffix = '\0';  // `a` binds code to one GPU model, and `f` to its family.

  // Reads "sm_86", "compute_90a" and "120f".
  static std::optional<Architecture> parse(std::string_view text);
  static Architecture of(const Version& capability) {
    return {std::min(capability.major(), 1000) * 10 + std::min(capability.minor(), 1000)};
  }

  Version capability() const { return {number / 10, number % 10}; }
  std::string name(std::string_view prefix = "sm_") const;
  bool cubin_runs_on(const Version& gpu) const;
  bool ptx_compiles_for(const Version& gpu) const;

  auto operator<=>(const Architecture&) const = default;
};

}  // namespace gpuvet

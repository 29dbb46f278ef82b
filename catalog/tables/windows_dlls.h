#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/fields.h"
#include "core/base/version.h"

// What the name of a DLL tells. Names ignore case.
namespace gpuvet {

// See windows_dlls.txt.
GPUVET_ENUM(DllOrigin, other, known, system, runtime, driver, winsxs)

struct DllSource {
  DllOrigin origin = DllOrigin::other;
  std::string provider;  // A message of dll-provider; empty if that is not known.

  bool is_part_of_windows() const {
    return origin == DllOrigin::known || origin == DllOrigin::system;
  }
};

DllSource source_of_dll(std::string_view name);

// A name such as api-ms-win-crt-heap-l1-1-0.dll, which Windows resolves without a file.
bool is_api_set(std::string_view name);

// 3.10 for python310.dll; nothing for python3.dll, which every Python 3 has.
std::optional<Version> python_of_dll(std::string_view name);

}  // namespace gpuvet

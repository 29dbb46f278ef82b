#pragma once

#include "core/base/version.h"
#include "probes/binary/pe.h"

// From Visual C++ 14.40, std::mutex is constructed without a call to msvcp140.dll, and an older
// msvcp140.dll crashes when it locks one (microsoft/STL#4730). Every import still resolves.
namespace gpuvet {

inline Version new_mutex_version() { return {14, 40}; }

// A file that was built with _DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR still makes that call.
bool needs_new_mutex(const PeFile& user, const PeImport& import);
bool lacks_new_mutex(const PeFile& runtime);

}  // namespace gpuvet

#include "probes/loader/msvc_runtime.h"

#include "core/base/lists.h"

namespace gpuvet {

bool needs_new_mutex(const PeFile& user, const PeImport& import) {
  const auto imports = [&](std::string_view name) {
    return find_by(import.symbols, &PeSymbol::name, name) != nullptr;
  };
  return user.linker_version() >= new_mutex_version() &&
         text::lower(import.dll) == "msvcp140.dll" && imports("_Mtx_lock") &&
         !imports("_Mtx_init_in_situ");
}

bool lacks_new_mutex(const PeFile& runtime) {
  return runtime.file_version().value_or(new_mutex_version()) < new_mutex_version();
}

}  // namespace gpuvet

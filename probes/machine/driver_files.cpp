#include "probes/machine/driver_files.h"

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/path.h"
#include "probes/loader/elf_library.h"
#include "probes/machine/windows_libraries.h"

namespace gpuvet {
namespace {

// The stub's cuInit is a few instructions that return CUDA_ERROR_STUB_LIBRARY, which is 34.
bool is_stub(const Host& host, const std::string& file) {
  using namespace std::string_view_literals;
  if (path::filename(path::parent(host.real_path(file))) == "stubs") return true;
  const auto library = ElfLibrary::open(host, file);
  const auto init =
      library ? library->symbols.definition_of(SymbolReference::named("cuInit")) : std::nullopt;
  if (!init || init->size > 24) return false;
  const auto code = library->image.at_address(init->value).slice(0, init->size);
  return code && text::contains(code->text(), "\xb8\x22\0\0\0"sv);  // mov eax, 34
}

void find_library(const Host& host, const Loader& loader, const std::string& name,
                  DriverLibrary& library) {
  library = {.answer = library.answer};
  for (const Library& copy : loader.copies_of(name)) {
    // Windows' driver lies in System32, and a namesake among downloads must not be run.
    if (copy.search.step == SearchStep::working_folder) continue;
    if (library.path) {
      library.other_copies.push_back(*copy.path);
      continue;
    }
    library.path = copy.path;
    library.search = copy.search;
    library.is_stub = is_stub(host, *copy.path);
    // libcuda.so.1 is a link to libcuda.so.550.54.14; a small number is no release.
    const auto named = version_in_file_name(path::filename(host.real_path(*copy.path)));
    library.file_version = named && named->major() >= 100 ? named : copy.version;
  }
}

}  // namespace

void find_driver_files(const Site& site, Driver& driver) {
  const bool windows = site.host.os() == Os::windows;
  const auto loader = site.start_process(site.host.os());
  find_library(site.host, *loader, windows ? "nvcuda.dll" : "libcuda.so.1", driver.cuda);
  find_library(site.host, *loader, windows ? "nvml.dll" : "libnvidia-ml.so.1", driver.nvml);
  if (windows) complete_windows_driver(site.host, driver);
}

}  // namespace gpuvet

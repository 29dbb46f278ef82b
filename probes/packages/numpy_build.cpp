#include "probes/packages/numpy_build.h"

#include <algorithm>
#include <functional>

#include "core/base/lists.h"

namespace gpuvet {
namespace {

constexpr std::uint64_t max_scanned_bytes = std::uint64_t{128} << 20;

bool holds(std::string_view bytes, std::string_view part) {
  const std::boyer_moore_horspool_searcher searcher(part.begin(), part.end());
  return std::search(bytes.begin(), bytes.end(), searcher) != bytes.end();
}

// NumPy's headers compile their start-up code into each module, and NumPy 2's names numpy._core.
bool is_built_for_numpy_1(const Host& host, const std::string& file) {
  const auto mapped = host.map(file);
  return mapped && mapped->bytes.size() <= max_scanned_bytes &&
         holds(mapped->bytes, "module compiled against ABI version") &&
         !holds(mapped->bytes, "numpy._core._multiarray_umath");
}

}  // namespace

void read_numpy_build(const Site& site, Framework& package) {
  const Package* numpy = find_by(site.python->packages, &Package::name, "numpy");
  if (numpy == nullptr || Version::parse(numpy->version) < Version{2}) return;
  text::Strings files = package.native_modules;
  // PyTorch's is in a library of its own, which is large; every release from 2.5 on is for NumPy 2.
  if (package.module == "torch" && Version::parse(package.version) < Version{2, 5}) {
    for (const Library& library : package.on_import.libraries) {
      if (library.path && text::contains(library.name, "torch_python."))
        files.push_back(*library.path);
    }
  }
  for (const auto& file : files) {
    if (is_built_for_numpy_1(site.host, file)) package.built_for_numpy_1.push_back(file);
  }
}

}  // namespace gpuvet

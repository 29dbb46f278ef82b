#include "probes/packages/extensions/torch_extensions.h"

#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/table.h"
#include "embedded/extension_adapter.h"
#include "embedded/torch_extensions.h"
#include "probes/binary/pe.h"
#include "probes/loader/elf_library.h"
#include "probes/python/packages.h"

namespace gpuvet {
namespace {

const std::vector<TorchExtension>& torch_extensions() {
  static const std::vector<TorchExtension> table = [] {
    std::vector<TorchExtension> rows;
    for (const auto& row : table_rows(embedded::torch_extensions)) {
      rows.push_back({row.at(0), row.at(1), text::words(row.at(2)), text::words(row.at(3)),
                      text::words(row.at(4))});
    }
    return rows;
  }();
  return table;
}

// The names, up to the first dot, of the native files that are in `folder` or were installed there.
text::Strings native_stems_in(const Site& site, const std::string& folder) {
  text::Strings names = site.host.list(folder);
  for (const auto& [name, file] : site.ownership.files()) {
    if (file.path.starts_with(folder) && path::parent(file.path) == folder) {
      names.push_back(path::filename(file.path));
    }
  }
  text::Strings stems;
  for (const auto& name : names) {
    if (is_library_name(name)) add_once(stems, name.substr(0, name.find('.')));
  }
  return stems;
}

text::Strings modules_by_device(const Site& site, const std::string& folder) {
  const text::Strings all = native_stems_in(site, folder);
  text::Strings stems = all;
  std::erase_if(stems, [&](const std::string& stem) {
    return stem.ends_with("_cpu") ? has(all, text::replace_all(stem, "_cpu", "_cuda"))
                                  : !stem.ends_with("_cuda");
  });
  return stems;
}

void describe_extension(const Site& site, Framework& extension) {
  const std::string source = site.host.read_or_empty(path::join(extension.location, "version.py"));
  extension.version = assigned_string(source, "__version__").value_or(extension.version);
}

void model_extension_import(ProcessModel& process, Framework& extension) {
  const Site& site = process.site();
  text::Strings modules = torch_extension(extension.module)->native_modules;
  if (has(modules, "by-device")) modules = modules_by_device(site, extension.location);
  std::string listed_folder;
  text::Strings stems;
  for (const auto& module : modules) {
    const std::string file = path::normalize(path::join(extension.location, module));
    if (listed_folder != path::parent(file)) {
      listed_folder = path::parent(file);
      stems = native_stems_in(site, listed_folder);
    }
    if (!has(stems, path::filename(file))) continue;
    extension.native_modules.push_back(
        process.import_extension(listed_folder, path::filename(file)));
  }
  read_extension_build(site.host, extension);
}

std::string_view digits_after(std::string_view text, std::string_view marker) {
  const auto at = text.find(marker);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + marker.size());
  return text.substr(0, text.find_first_not_of("0123456789."));
}

std::string_view local_part(std::string_view version) {
  return version.substr(std::min(version.find('+'), version.size()));
}

// "+cu117" is 11.7, and flash-attn's "+cu12" is 12.
std::optional<Version> cuda_in_version(std::string_view version) {
  std::string digits(digits_after(local_part(version), "cu"));
  if (digits.size() == 3 || digits.starts_with('9')) digits.insert(digits.size() - 1, ".");
  return Version::parse(digits);
}

// "+pt20cu117" is for 2.0, and "+cu12torch2.4cxx11abiFALSE" for 2.4.
std::optional<Version> torch_in_version(std::string_view version) {
  std::string digits(digits_after(local_part(version), "+pt"));
  if (digits.size() >= 2) return Version::parse(digits.insert(1, "."));
  return Version::parse(digits_after(local_part(version), "torch"));
}

// conda-forge writes "pytorch >=2.7.1,<2.8.0a0", and PyTorch's channel "pytorch 2.5.1".
std::optional<Version> torch_in_conda_record(const Host& host, const Package& package) {
  const std::string record = host.read_or_empty(package.metadata);
  for (const std::string_view marker : {"\"libtorch >=", "\"pytorch >=", "\"pytorch "}) {
    const std::string digits(digits_after(record, marker));
    const bool is_open =
        marker.ends_with('=') && !text::contains(record, std::string(marker) + digits + ",<");
    if (const auto version = Version::parse(digits); version && !is_open) return version;
  }
  return std::nullopt;
}

void read_requirement(const Host& host, const Package& package, TorchFit& fit) {
  if (package.installer == "conda") {
    fit.built_for = torch_in_conda_record(host, package);
    fit.source = FitSource::conda_record;
    return;
  }
  for (const auto& requirement : requirements_of(host, package)) {
    const bool is_least = requirement.starts_with("torch>=");
    if (!is_least && !requirement.starts_with("torch==")) continue;
    const auto version = Version::parse(digits_after(requirement, is_least ? ">=" : "=="));
    // A lower bound that is met says nothing of what the package was built for.
    if (is_least && Version::parse(fit.installed) >= version) continue;
    fit.built_for = version;
    fit.or_newer = is_least;
    fit.source = FitSource::metadata;
  }
}

// Every extension calls this constructor, which takes a std::string.
StringAbi string_abi_of(const Host& host, const Framework& torch) {
  const Library* c10 = find_by(torch.on_import.libraries, &Library::name, "libc10.so");
  const auto library = ElfLibrary::open(host, c10 != nullptr ? c10->path.value_or("") : "");
  if (!library) return StringAbi::unknown;
  const auto defines = [&](const std::string& string_type) {
    const std::string name = "_ZN3c105ErrorC1ENS_14SourceLocationE" + string_type;
    return library->symbols.definition_of(SymbolReference::named(name)).has_value();
  };
  if (defines("NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE")) return StringAbi::cxx11;
  return defines("Ss") ? StringAbi::pre_cxx11 : StringAbi::unknown;
}

// Wheels rename their copy, as in libcudart.41118559.so.12.
std::optional<Version> runtime_major(const std::string& name) {
  if (!name.starts_with("libcudart") && !name.starts_with("cudart64_")) return std::nullopt;
  const auto version = name.starts_with("lib")
                           ? Version::parse(digits_after(name, ".so."))
                           : version_in_file_name(name.substr(0, name.find('.')) + ".dll");
  return version ? std::optional(Version{version->major()}) : std::nullopt;
}

}  // namespace

const TorchExtension* torch_extension(const std::string& module) {
  return find_by(torch_extensions(), &TorchExtension::module, module);
}

std::vector<FrameworkKind> torch_extension_kinds() {
  std::vector<FrameworkKind> kinds;
  for (const TorchExtension& row : torch_extensions()) {
    text::Strings needs{"torch"};
    append(needs, row.also_imports);
    kinds.push_back({.name = row.module,
                     .module = row.module,
                     .package = row.package,
                     .computes = false,
                     .describe = describe_extension,
                     .model_import = model_extension_import,
                     .adapter = embedded::extension_adapter,
                     .needs = needs});
  }
  return kinds;
}

text::Strings linked_libraries(const Host& host, const std::string& file) {
  text::Strings names;
  const auto mapped = host.map(file);
  if (!mapped) return names;
  if (const auto elf = ElfImage::parse(mapped->bytes)) {
    for (const auto name : elf->needed()) names.emplace_back(name);
  } else if (const auto pe = PeFile::parse(*mapped)) {
    for (const PeImport& import : pe->imports()) names.push_back(text::lower(import.dll));
  }
  return names;
}

bool counts_on_torch(const Host& host, const std::string& file) {
  return std::ranges::any_of(linked_libraries(host, file), is_library_of_torch);
}

bool is_library_of_torch(const std::string& name) {
  const std::string stem = library_stem(name);
  return stem.starts_with("c10") || stem == "torch" || stem.starts_with("torch_c") ||
         stem == "torch_python";
}

void read_extension_build(const Host& host, Framework& extension) {
  std::optional<Version> linked;
  for (const auto& file : extension.native_modules) {
    for (const auto& name : linked_libraries(host, file)) {
      if (const auto major = runtime_major(name)) linked = major;
      if (linked || text::contains(name, "c10_cuda.") || text::contains(name, "torch_cuda") ||
          text::contains(path::filename(file), "_cuda.")) {
        extension.build = Build::cuda;
      } else if (extension.build == Build::unknown) {
        extension.build = Build::cpu;
      }
    }
  }
  const auto stated = cuda_in_version(extension.version);
  if (stated && extension.build == Build::cpu) extension.build = Build::cuda;
  if (extension.build != Build::cuda) return;
  extension.cuda_version =
      stated && (!linked || linked->major() == stated->major()) ? stated : linked;
}

void read_torch_fit(const Site& site, const Framework& torch, Framework& extension) {
  TorchFit fit{.installed = torch.version,
               .installed_cuda = torch.cuda_version,
               .installed_abi = string_abi_of(site.host, torch)};
  if (const TorchExtension* row = torch_extension(extension.module)) {
    fit.checks_cuda = has(row->traits, "checks-cuda");
    fit.has_operators = has(row->traits, "operators");
  }
  if (extension.torch_fit) {
    fit.built_for = extension.torch_fit->built_for;
    fit.source = extension.torch_fit->source;
  } else if (const auto tagged = torch_in_version(extension.version)) {
    fit.built_for = tagged;
    fit.source = FitSource::version;
  } else if (const Package* package =
                 find_by(site.python->packages, &Package::name, extension.package);
             package != nullptr && !extension.native_modules.empty()) {
    read_requirement(site.host, *package, fit);
  }
  extension.torch_fit = fit;
}

}  // namespace gpuvet

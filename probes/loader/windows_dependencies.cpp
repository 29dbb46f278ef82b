#include "probes/loader/windows_dependencies.h"

#include <algorithm>

#include "catalog/tables/windows_dlls.h"
#include "core/base/path.h"
#include "probes/binary/pe.h"
#include "probes/loader/windows_search.h"
#include "probes/machine/library_facts.h"
#include "probes/packages/bundled_packages.h"
#include "probes/packages/extensions/torch_extensions.h"
#include "probes/packages/frameworks.h"
#include "probes/packages/native_files.h"
#include "probes/python/bundle.h"
#include "probes/python/environment.h"
#include "probes/python/search_path.h"

namespace gpuvet {
namespace {

// A framework's own files, and extensions for torch, load only after the framework's import.
std::vector<Framework> import_what_comes_first(ProcessModel& process, const std::string& target) {
  std::vector<Framework> imported;
  const Site& site = process.site();
  const bool links_to_torch = counts_on_torch(site.host, target);
  for (const FrameworkKind& kind : framework_kinds()) {
    const auto copies = locate_module(site.host, *site.python, std::string(kind.module));
    const bool is_its_own = !copies.empty() && path::is_within(target, copies.front());
    if (is_its_own || (links_to_torch && kind.module == "torch"))
      imported.push_back(model_import_of(process, kind));
  }
  return imported;
}

// With no Python to ask, an extension's own imports say which rules apply to it.
bool is_for_python_before_38(const PeFile& file) {
  return std::ranges::any_of(file.imports(), [](const PeImport& import) {
    return python_of_dll(import.dll).value_or(Version{4}) < Version{3, 8};
  });
}

// The entry of site-packages that holds `file`; empty if it lies elsewhere.
std::string top_folder_of(const Site& site, std::string file) {
  for (; file != path::parent(file); file = path::parent(file)) {
    if (site.is_bundle() && site.host.same_file(path::parent(file), site.python->prefix))
      return file;
    if (text::lower(path::filename(path::parent(file))) == "site-packages") return file;
  }
  return "";
}

// A package may set up a search of its own, as PyQt5 does for Qt5\bin.
void note_copies_in_package(const Host& host, const text::Strings& files, PeMachine machine,
                            LoadProblem& problem) {
  if (problem.fault != LoadFault::not_found || problem.deleted || python_of_dll(problem.library))
    return;
  for (const auto& file : files) {
    if (text::lower(path::filename(file)) != text::lower(problem.library)) continue;
    const auto copy = PeFile::open(host, file);
    if (!copy || copy->machine() != machine) continue;
    std::erase_if(problem.other_copies,
                  [&](const OtherCopy& other) { return host.same_file(other.path, file); });
    problem.other_copies.insert(problem.other_copies.begin(), {file, PassedOver::in_package});
    return;
  }
}

}  // namespace

bool is_windows_binary(const Site& site, const std::string& file) {
  const auto mapped = site.host.map(file);
  if (mapped && PeFile::has_magic(mapped->bytes)) return true;
  if (mapped && mapped->bytes.starts_with("\177ELF")) return false;
  const std::string name = text::lower(file);
  return site.os() == Os::windows || name.ends_with(".dll") || name.ends_with(".pyd");
}

std::optional<PythonEnvironment> windows_python_around(const Host& host, const std::string& file) {
  for (std::string folder = host.absolute(file); folder != path::parent(folder);) {
    folder = path::parent(folder);
    if (const auto bundled = bundle_program_in(host, folder))
      return read_bundle(host, {*bundled, Discovery::beside_file});
    const bool is_venv = host.is_file(path::join(folder, "pyvenv.cfg"));
    const std::string program = path::join(folder, is_venv ? "Scripts/python.exe" : "python.exe");
    if (!host.is_file(program)) continue;
    auto python = read_environment(host, {program, Discovery::beside_file});
    if (python && python->os == Os::windows) return *std::move(python);
  }
  return std::nullopt;
}

Result<LoadPrediction> predict_windows_dependencies(const Site& site, const std::string& file) {
  const auto binary = PeFile::open(site.host, file);
  if (!binary) return binary.error();
  const bool is_extension = text::lower(file).ends_with(".pyd");
  LoadRequest request{is_extension ? LoadRequest::Kind::extension : LoadRequest::Kind::ctypes,
                      file};
  const std::string top = binary->is_dll() ? top_folder_of(site, file) : "";
  LoadPrediction prediction;
  std::vector<Framework> before;
  if (site.python != nullptr && site.python->os == Os::windows && binary->is_dll()) {
    ProcessModel process(site);
    for (const auto& folder :
         top.empty() ? text::Strings{} : carried_dll_folders(site, top, file)) {
      process.load({LoadRequest::Kind::add_folder, folder});
    }
    if (site.is_bundle()) add_bundled_folders(process, top);
    before = import_what_comes_first(process, file);
    prediction = process.loader().load(request);
  } else {
    if (is_for_python_before_38(*binary)) request.kind = LoadRequest::Kind::native;
    prediction = Site(site.host, site.machine, nullptr).start_process(Os::windows)->load(request);
  }
  attribute(site, prediction);
  for (const Framework& framework : before) inherit_faults(framework.on_import, prediction);
  if (top.empty() || prediction.problems.empty()) return prediction;
  const text::Strings files = files_in_package(site, top, file);
  for (LoadProblem& problem : prediction.problems) {
    note_copies_in_package(site.host, files, binary->machine(), problem);
  }
  return prediction;
}

}  // namespace gpuvet

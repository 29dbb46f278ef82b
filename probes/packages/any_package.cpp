#include "probes/packages/any_package.h"

#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/packages/extensions/torch_extensions.h"
#include "probes/packages/frameworks.h"
#include "probes/packages/native_files.h"

namespace gpuvet {
namespace {

constexpr std::size_t most_opened_libraries = 100;

// The folders of its DLLs that a source with os.add_dll_directory names; or else its own.
text::Strings added_dll_folders(const Site& site, const ImportWalk& walk) {
  text::Strings added;
  for (const auto& file : walk.steering_files) {
    const std::string source = site.host.read_or_empty(file);
    if (!text::contains(source, "add_dll_directory(")) continue;
    const text::Strings words = text::split(source, "'\"/\\");
    for (const auto& library : native_files_below(site.host, walk.top_folder)) {
      const std::string folder = path::parent(library);
      if (text::lower(library).ends_with(".dll") &&
          (folder == path::parent(file) || has(words, path::filename(folder))))
        add_once(added, folder);
    }
  }
  return added;
}

// Those of its libraries that a statement in the first column opens by their name.
text::Strings surely_opened(const Site& site, const ImportWalk& walk) {
  text::Strings opened;
  for (const auto& file : walk.steering_files) {
    const std::string source = site.host.read_or_empty(file);
    for (const auto line : text::lines(source)) {
      const bool opens = text::contains(line, "CDLL(") || text::contains(line, "LoadLibrary(");
      if (!opens || line.find_first_of(" \t#") == 0) continue;
      const text::Strings words = text::split(line, "'\"/\\");
      for (const auto& library : native_files_below(site.host, walk.top_folder)) {
        if (has(words, path::filename(library))) add_once(opened, library);
      }
    }
  }
  return opened;
}

bool is_absent_cuda(const LoadProblem& problem) {
  return problem.fault == LoadFault::not_found && nvidia_product_of(problem.library);
}

// Code that steers the loader may supply a library, but not one of NVIDIA's that is nowhere.
bool may_be_supplied(const LoadProblem& problem) {
  if (problem.deleted || problem.chain.empty()) return false;
  if (is_absent_cuda(problem)) return !problem.other_copies.empty();
  return problem.fault == LoadFault::not_found || problem.fault == LoadFault::missing_symbol;
}

}  // namespace

bool stands_on_torch(const Site& site, const Framework& package) {
  const ImportWalk walk(site, package.module, package.location);
  const auto links = [&](const std::string& file) { return counts_on_torch(site.host, file); };
  if (std::ranges::any_of(walk.native_modules, links)) return true;
  return walk.imports("torch") &&
         (package.found_by_files ||
          std::ranges::any_of(native_files_below(site.host, package.location), links));
}

void model_any_import(ProcessModel& process, Framework& package) {
  const Site& site = process.site();
  const ImportWalk walk(site, package.module, package.location);
  // PyTorch's copies of the CUDA libraries serve whoever comes after it.
  if (package.build == Build::cuda && walk.tried.contains("torch")) import_torch_first(process);
  const std::string first = walk.native_modules.empty() ? "" : walk.native_modules.front();
  text::Strings folders = carried_dll_folders(site, walk.top_folder, first);
  if (site.os() == Os::windows) append(folders, added_dll_folders(site, walk));
  for (const auto& folder : folders) process.load({LoadRequest::Kind::add_folder, folder});
  for (const auto& file : surely_opened(site, walk))
    process.load({.kind = LoadRequest::Kind::ctypes, .target = file, .global = true});
  for (const auto& file : walk.native_modules)
    package.native_modules.push_back(process.import_extension(path::parent(file), stem_of(file)));
  package.on_import = process.take();
  if (walk.steering_files.empty()) return;
  std::erase_if(package.on_import.problems, [&](const LoadProblem& problem) {
    if (may_be_supplied(problem)) package.on_plug_ins.problems.push_back(problem);
    return may_be_supplied(problem);
  });
}

void model_plug_ins(ProcessModel& process, Framework& package) {
  const Site& site = process.site();
  const bool has_torch = has(package.needs, "torch");
  const auto is_left = [&](const std::string& file) {
    // A plug-in for PyTorch is loaded only by those who import PyTorch.
    return find_by(package.on_import.libraries, &Library::path, file) == nullptr &&
           !has(package.native_modules, file) && (has_torch || !counts_on_torch(site.host, file));
  };
  const text::Strings modules = native_modules_below(site, package.location);
  for (const auto& file : modules) {
    if (is_left(file)) process.import_extension(path::parent(file), stem_of(file));
  }
  std::vector<LoadProblem> problems = process.take().problems;
  if (package.build == Build::cuda) {
    text::Strings libraries = native_files_below(site.host, package.location);
    libraries.resize(std::min(libraries.size(), most_opened_libraries));
    for (const auto& file : libraries) {
      if (!has(modules, file) && is_left(file)) process.load({LoadRequest::Kind::ctypes, file});
    }
    for (LoadProblem& problem : process.take().problems) {
      if (is_absent_cuda(problem)) problems.push_back(std::move(problem));
    }
  }
  for (LoadProblem& problem : problems) {
    const bool is_for_gpu =
        package.build == Build::cuda && is_absent_cuda(problem) && problem.other_copies.empty();
    (is_for_gpu ? package.on_demand : package.on_plug_ins).problems.push_back(std::move(problem));
  }
}

}  // namespace gpuvet

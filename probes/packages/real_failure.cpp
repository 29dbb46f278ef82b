#include "probes/packages/real_failure.h"

#include <algorithm>
#include <utility>

#include "catalog/failure.h"
#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/packages/extensions/torch_extensions.h"
#include "probes/packages/frameworks.h"
#include "probes/packages/python_faults.h"
#include "probes/python/modules.h"
#include "probes/python/packages.h"

namespace gpuvet {
namespace {

constexpr std::size_t most_failed_loads = 64;

std::string_view between(std::string_view line, std::string_view before, std::string_view after) {
  const auto start = line.find(before);
  if (start == std::string_view::npos) return {};
  line.remove_prefix(start + before.size());
  return line.substr(0, line.find(after));
}

// A path may hold spaces, so each line is cut only at quotes, brackets and ": ".
text::Strings files_quoted_in(const Host& host, const std::string& said) {
  text::Strings files;
  for (const auto& piece : text::split(text::replace_all(said, ": ", "\n"), "\n\r'\"`()")) {
    const auto drive = piece.find(":\\");
    const auto start = drive != std::string::npos && drive > 0 ? drive - 1 : piece.find('/');
    if (start == std::string::npos) continue;
    const std::string file(text::trim(piece.substr(start), " .,"));
    if (is_library_name(file) && host.is_file(file)) add_once(files, path::normalize(file));
  }
  return files;
}

// A failure that names nothing is put down only to a library that no GPU work can do without.
bool is_cause_of(const Failure& failure, const FrameworkRun& run, const LoadProblem& problem) {
  if (!failure.objects.empty()) return failure.names_part_of(problem);
  const std::string stem = library_stem(problem.library);
  const auto is_loaded = [&](const std::string& file) {
    return library_stem(path::filename(file)) == stem;
  };
  return !failure.is_at_import() &&
         (stem == "cudart" || stem.starts_with("cublas") || stem.starts_with("cudnn")) &&
         std::ranges::none_of(run.loaded, is_loaded);
}

bool is_foreseen(const Framework& package, const LoadProblem& problem) {
  const auto is_same = [&](const LoadProblem& other) {
    return library_stem(other.library) == library_stem(problem.library);
  };
  const auto is_in = [&](const LoadPrediction& one) {
    return std::ranges::any_of(one.problems, is_same);
  };
  // An import that works has overruled what was predicted of it.
  const bool is_overruled =
      package.run.imported() && failure_of(package.run)->kind != Signature::not_loaded;
  return is_in(package.on_gpu_use) || is_in(package.on_failure) ||
         (!is_overruled && is_in(package.on_import)) ||
         (!package.run.imported() && is_in(package.on_plug_ins));
}

void replay_loads(const Site& site, const Failure& failure, Framework& package) {
  using enum LoadRequest::Kind;
  const FrameworkRun& run = package.run;
  const text::Strings quoted = files_quoted_in(site.host, failure.raw + "\n" + run.traceback);
  if (quoted.empty() && run.failed_loads.empty()) return;
  ProcessModel process(site);
  for (const auto& folder : run.dll_folders) process.load({add_folder, folder});
  if (run.loaded.empty() && has(package.needs, "torch")) import_torch_first(process);
  for (const auto& file : run.loaded)
    process.load({.kind = ctypes, .target = file, .global = true, .optional = true});
  process.take();
  std::vector<FailedLoad> loads = run.failed_loads;
  // Of the names that are tried for one library, libcudnn_cnn.so.9 is the one that a file has.
  std::ranges::stable_partition(loads, [](const FailedLoad& load) {
    return std::ranges::count(path::filename(load.target), '.') == 2;
  });
  for (const FailedLoad& load : loads) {
    const bool is_by_name = path::filename(load.target) == load.target && !load.caller.empty();
    if (is_by_name) process.load({.kind = native, .target = load.caller, .optional = true});
    process.load({is_by_name ? native : ctypes, load.target, is_by_name ? load.caller : ""});
  }
  for (const auto& file : quoted) process.load({extension, file});
  const LoadPrediction found = process.take();
  for (const LoadProblem& problem : found.problems) {
    if (is_cause_of(failure, run, problem) && !is_foreseen(package, problem))
      package.on_failure.problems.push_back(problem);
  }
  if (!package.on_failure.problems.empty()) package.on_failure.libraries = found.libraries;
}

// The last file of the traceback that is not of the package which lacks the name.
void find_lacking(const Site& site, const Failure& failure, Framework& package) {
  const std::string provider = locate_any_module(site, top_module(failure.module));
  const std::string& traceback = package.run.traceback;
  const std::string frames = traceback.substr(0, traceback.find("'" + failure.module + "'"));
  std::string file;
  for (const auto line : text::lines(frames)) {
    const std::string frame(between(line, "File \"", "\""));
    if (site.host.is_file(frame) && !path::is_within(frame, provider) &&
        !text::contains(frame, "importlib"))
      file = frame;
  }
  const auto lacking = provider.empty() || file.empty()
                           ? std::nullopt
                           : lacking_import(site, failure.module, failure.member, file);
  if (!lacking) return;
  std::erase_if(package.lacking,
                [&](const LackingImport& known) { return known.provider == lacking->provider; });
  package.lacking.push_back(*lacking);
}

}  // namespace

std::vector<FailedLoad> failed_loads_in(std::string_view loader_log) {
  std::vector<FailedLoad> failed;
  FailedLoad last;
  for (const auto line : text::lines(loader_log)) {
    const std::string file(between(line, "file=", " ["));
    if (const auto caller = between(line, "dynamically loaded by ", " ["); !caller.empty()) {
      last = {file, std::string(caller)};
      if (failed.size() == most_failed_loads) failed.erase(failed.begin());
      failed.push_back(last);
    } else if (file.empty() || path::filename(file) != path::filename(last.target)) {
      continue;
    } else if (line.ends_with("generating link map")) {
      std::erase_if(failed, [&](const FailedLoad& one) { return one.target == last.target; });
    } else if (line.ends_with("destroying link map")) {
      failed.push_back(std::exchange(last, {}));  // It was found, and what it needs was not.
    }
  }
  return failed;
}

void look_into_failure(const Site& site, Framework& package) {
  const auto failure = failure_of(package.run);
  if (!failure) return;
  replay_loads(site, *failure, package);
  if (!failure->module.empty()) find_lacking(site, *failure, package);
}

}  // namespace gpuvet

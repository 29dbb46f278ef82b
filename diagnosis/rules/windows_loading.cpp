#include "diagnosis/rules/windows_loading.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/windows_dlls.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "diagnosis/rules/fix.h"
#include "probes/loader/windows_search.h"

namespace gpuvet {
namespace {

// One problem, with what is known around it.
struct DllCase {
  const RuleContext& context;
  const LoadProblem& problem;
  const LoadPrediction& prediction;
  text::Strings unfit;  // Further bad copies, which come before any good one.

  std::string asker() const {
    return problem.chain.empty() ? problem.library : path::filename(problem.chain.back());
  }
  // The package of the file that asks; empty where none lists it.
  std::string askers_package() const {
    if (problem.chain.empty()) return "";
    const auto* library = find_by(prediction.libraries, &Library::path, problem.chain.back());
    return library != nullptr ? library->package : "";
  }
  DllOrigin origin() const { return source_of_dll(problem.library).origin; }
  bool searches_path() const { return has(problem.searched, "PATH"); }
};

std::string put_first_on_path(Shell shell, const std::string& folder) {
  // cmd cannot quote these inside a `set`, and a `;` would end the entry.
  if (!path::is_windows(folder) || folder.find_first_of("%!\";") != std::string::npos) {
    return fmt::format("put {} at the front of PATH", folder);
  }
  std::string command = fmt::format("set \"PATH={};%PATH%\"", folder);
  if (shell == Shell::powershell) {
    command = fmt::format("$env:PATH = {} + $env:PATH", shell::quote(shell, folder + ";"));
  } else if (shell == Shell::posix) {
    command = fmt::format("export PATH=\"$(cygpath {}):$PATH\"", shell::quote(shell, folder));
  }
  return "put its folder on PATH before you start Python:\n" + command;
}

Fix reach_copy_fix(const DllCase& at, const OtherCopy& copy) {
  const std::string folder = path::parent(copy.path);
  const Shell shell = at.context.machine.shell;
  if (!at.searches_path()) {
    return {
        fmt::format("run this in Python, before the import:\nimport os; os.add_dll_directory({})",
                    shell::python_literal(folder)),
        {{PathChange::Kind::add_dll_folder, folder}}};
  }
  if (copy.reason == not_searched::stale_path) {
    return "open a new terminal; an IDE or Jupyter that was already running needs a restart too";
  }
  if (copy.reason == not_searched::inactive_conda) {
    return shell::command(shell, {"conda", "activate", at.context.python->base_prefix});
  }
  return {put_first_on_path(shell, folder), {{PathChange::Kind::add_folder, folder}}};
}

void explain_other_python(const DllCase& at, const Version& built_for, Finding& finding) {
  const std::string package = at.askers_package();
  const std::string running = at.context.python->version.major_minor().str();
  finding.id = "built-for-other-python";
  finding.summary = fmt::format("{} was built for Python {}, and this is Python {}", at.asker(),
                                built_for.str(), running);
  finding.fix = fmt::format("install a build of {} for Python {}, or use Python {}",
                            package.empty() ? at.asker() : package, running, built_for.str());
  if (!package.empty()) finding.fix += ":\n" + at.context.commands().reinstall(package);
}

std::optional<std::string> torch_2_4_0_fix(const DllCase& at) {
  if (at.context.python == nullptr || text::lower(at.problem.library) != "libomp140.x86_64.dll") {
    return std::nullopt;
  }
  const Package* torch = find_by(at.context.python->packages, &Package::name, "torch");
  if (torch == nullptr || Version::parse(torch->version) != Version{2, 4, 0}) return std::nullopt;
  text::Strings arguments{"torch==2.4.1"};
  for (const auto& [name, release] :
       {std::pair{"torchvision", "0.19.1"}, {"torchaudio", "2.4.1"}}) {
    if (find_by(at.context.python->packages, &Package::name, name) != nullptr) {
      arguments.push_back(fmt::format("{}=={}", name, release));
    }
  }
  if (const auto variant = text::split(torch->version, "+"); variant.size() == 2) {
    append(arguments, {"--index-url", pytorch_index(variant[1])});
  }
  return at.context.commands().install(arguments, torch->installer);
}

std::optional<Fix> missing_dll_fix(const DllCase& at) {
  const LoadProblem& problem = at.problem;
  if (problem.deleted) return std::nullopt;
  if (auto upgrade = torch_2_4_0_fix(at)) return *upgrade;
  // Borrowing another program's copy of a runtime or a driver only moves the trouble.
  if (at.origin() == DllOrigin::runtime || at.origin() == DllOrigin::driver) {
    return "install " + problem.provider_hint;
  }
  if (!problem.other_copies.empty() && !problem.chain.empty()) {
    return reach_copy_fix(at, problem.other_copies.front());
  }
  if (!problem.requirement.empty() || problem.chain.empty()) return std::nullopt;
  const std::string place =
      at.searches_path() ? "in a folder on PATH" : "in " + path::parent(problem.chain.front());
  if (!problem.provider_hint.empty()) {
    return fmt::format("{} comes with {}\ngpuvet found no copy; one {} would be found",
                       problem.library, problem.provider_hint, place);
  }
  const std::string package = at.askers_package();
  return fmt::format("put the {} that {} was built with {}, or install another build of {}",
                     problem.library, at.asker(), place, package.empty() ? "it" : package);
}

void explain_missing(const DllCase& at, Finding& finding) {
  const auto built_for = python_of_dll(at.problem.library);
  if (built_for && at.context.python != nullptr && !at.problem.chain.empty()) {
    explain_other_python(at, *built_for, finding);
    return;
  }
  if (!at.problem.searched.empty()) {
    finding.evidence.push_back("searched: " + text::join(at.problem.searched, ", "));
  }
  if (const auto fix = missing_dll_fix(at)) fix->put_in(finding);
  if (at.context.python == nullptr) {
    finding.fix += "\nif Python loads this file, add --python: a package may add folders first";
  }
}

// How to make the loader pass over the copy that it takes now.
Fix displace_fix(const DllCase& at) {
  const LoadProblem& problem = at.problem;
  const OtherCopy& good = problem.other_copies.front();
  if (text::contains(problem.found_by, "already loaded")) {
    return fmt::format("import the package that has {} first, or use the two in separate processes",
                       at.asker());
  }
  if (problem.found_by == "PATH") {
    const std::string folder = path::parent(good.path);
    return {put_first_on_path(at.context.machine.shell, folder),
            {{PathChange::Kind::add_folder, folder}}};
  }
  text::Strings bad{problem.path};
  append(bad, at.unfit);
  std::string fix = "rename or delete " + text::join_with_and(bad);
  if (!problem.package.empty()) {
    fix = "update or remove " + at.context.package_and_version(problem.package);
    if (!at.unfit.empty()) fix += ", and rename or delete " + text::join_with_and(at.unfit);
  }
  Fix whole(fix + ", so that " + good.path + " is used");
  if (good.reason != not_searched::comes_later) {
    whole = reach_copy_fix(at, good);
    whole.text = fix + "; then " + whole.text;
  }
  for (const auto& file : bad) whole.changes.push_back({PathChange::Kind::remove_file, file});
  return whole;
}

Fix newer_runtime_fix(const DllCase& at) {
  const LoadProblem& problem = at.problem;
  const std::string install = "install the latest of " + problem.provider_hint;
  if (problem.found_by.starts_with("System32")) return install;
  if (at.context.python != nullptr && !problem.package.empty()) {
    const Package* owner = find_by(at.context.python->packages, &Package::name, problem.package);
    if (owner != nullptr && owner->installer == "conda") {
      return at.context.commands().install({"vc14_runtime>=14.40"}, "conda");
    }
  }
  text::Strings bad{problem.path};
  append(bad, at.unfit);
  // That one is the Redistributable's, which is updated and never deleted.
  const auto old_in_system = std::erase_if(bad, [](const std::string& file) {
    return text::lower(path::filename(path::parent(file))) == "system32";
  });
  if (bad.empty()) return install;
  const bool is_loaded = text::contains(problem.found_by, "already loaded");
  if (!problem.other_copies.empty() && (old_in_system == 0 || is_loaded)) return displace_fix(at);
  return fmt::format("{}\nthen rename or delete {}", install, text::join_with_and(bad));
}

void explain_old_runtime(const DllCase& at, Finding& finding) {
  finding.id = "vc-runtime-too-old";
  finding.summary =
      fmt::format("the Visual C++ runtime, {}, is too old for {}", at.problem.detail, at.asker());
  newer_runtime_fix(at).put_in(finding);
}

void explain_missing_symbols(const DllCase& at, Finding& finding) {
  const LoadProblem& problem = at.problem;
  for (std::string& line : finding.evidence) {
    constexpr std::string_view label = "needed: ";
    if (line.starts_with(label))
      line.replace(label.size(), line.size(), undecorated(line.substr(label.size())));
  }
  if (source_of_dll(problem.library).is_part_of_windows() && problem.other_copies.empty()) {
    finding.fix = fmt::format("update Windows, or install an older build of {}", at.asker());
  } else if (at.origin() == DllOrigin::runtime) {
    newer_runtime_fix(at).put_in(finding);
  } else if (at.origin() == DllOrigin::driver) {
    finding.fix = "update " + problem.provider_hint;
  } else if (!problem.other_copies.empty()) {
    displace_fix(at).put_in(finding);
  }
}

void explain_unusable(const DllCase& at, Finding& finding) {
  const LoadProblem& problem = at.problem;
  if (problem.fault == LoadFault::wrong_machine) {
    finding.summary =
        fmt::format("{} is for another kind of machine: {}", problem.library, problem.detail);
    if (problem.detail.ends_with("32-bit x86")) {
      finding.fix = "install 64-bit Python; the GPU frameworks have no 32-bit builds";
      return;
    }
  }
  if (problem.package.empty() && !problem.other_copies.empty()) displace_fix(at).put_in(finding);
}

std::string windows_error(const LoadProblem& problem) {
  switch (problem.fault) {
    case LoadFault::not_found:
      return "error 126, \"The specified module could not be found\"";
    case LoadFault::missing_version:
      return "error 1114, \"A dynamic link library (DLL) initialization routine failed\", or a "
             "crash";
    case LoadFault::missing_symbol:
      return problem.symbols.front().starts_with('#')
                 ? "error 182, \"The operating system cannot run %1\""
                 : "error 127, \"The specified procedure could not be found\"";
    default:
      return "error 193, \"%1 is not a valid Win32 application\"";
  }
}

}  // namespace

std::string undecorated(const std::string& symbol) {
  const auto end = symbol.find("@@");
  if (!symbol.starts_with('?') || end == std::string::npos || symbol.find('?', 1) < end)
    return symbol;
  text::Strings names = text::split(symbol.substr(1, end - 1), "@");
  std::ranges::reverse(names);
  return text::join(names, "::");
}

bool is_about_windows(const RuleContext& context, const LoadProblem& problem) {
  return context.os() == Os::windows || !problem.searched.empty();
}

void explain_on_windows(const RuleContext& context, const LoadProblem& problem,
                        const LoadPrediction& prediction, Finding& finding) {
  LoadProblem with_good_copies = problem;
  text::Strings unfit;
  std::erase_if(with_good_copies.other_copies, [&](const OtherCopy& copy) {
    if (copy.reason == not_searched::unfit_too) unfit.push_back(copy.path);
    return copy.reason == not_searched::unfit_too;
  });
  const DllCase at{context, with_good_copies, prediction, unfit};
  finding.changes.clear();  // Those were for Linux.
  switch (problem.fault) {
    case LoadFault::not_found:
      explain_missing(at, finding);
      break;
    case LoadFault::missing_version:
      explain_old_runtime(at, finding);
      break;
    case LoadFault::missing_symbol:
      explain_missing_symbols(at, finding);
      break;
    default:
      explain_unusable(at, finding);
  }
  // An extension module that is absent never reaches the loader.
  if (!problem.searched.empty()) finding.evidence.push_back("shows as: " + windows_error(problem));
}

}  // namespace gpuvet

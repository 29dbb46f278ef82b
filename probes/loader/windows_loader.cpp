#include "probes/loader/windows_loader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <set>

#include "catalog/tables/windows_dlls.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/binary/pe.h"
#include "probes/loader/msvc_runtime.h"
#include "probes/loader/windows_search.h"

namespace gpuvet {
namespace {

using Kind = LoadRequest::Kind;

constexpr int most_forwards = 16;

struct Module {
  Library library;
  std::optional<PeFile> file;  // Absent where it is taken on trust, or cannot be loaded.
  text::Strings chain;         // The files that led to it, and then its own path.
  int request = 0;             // The number of the request that loaded it; 0 is Python's start.
};
using ModulePointer = std::shared_ptr<const Module>;

struct Process {
  std::map<std::string, ModulePointer> by_name;  // The first file of a name serves every import.
  std::map<std::string, ModulePointer> by_path;
};

bool is_path(const std::string& target) { return target.find_first_of("/\\") != std::string::npos; }

std::string with_extension(std::string_view name) {
  return std::string(name) + (text::contains(name, ".") ? "" : ".dll");
}

// What stays the same for every request of a process.
struct Setting {
  const Host& host;
  const PythonEnvironment* python;
  DllSearch search;
  std::optional<PeMachine> machine;
  std::optional<PeFile> kernel32;  // Absent where no System32 is at hand.

  bool accepts(const PeFile& file, const std::string& path) const {
    if (!machine || file.machine() == *machine) return true;
    // On ARM, the DLLs of System32 also hold x86-64 code.
    return kernel32 && file.machine() == kernel32->machine() &&
           path::is_within(path, search.system_folder());
  }
};

// One call of LoadLibrary.
class Load {
 public:
  Load(const Setting& setting, Process process, DllSearch::Order order, int request)
      : setting_(setting),
        process_(std::move(process)),
        order_(std::move(order)),
        request_(request) {}

  void run(const LoadRequest& request) {
    const text::Strings chain =
        request.caller.empty() ? text::Strings{} : text::Strings{request.caller};
    if (is_path(request.target)) {
      load_path(request.target, chain);
    } else {
      acquire(with_extension(request.target), chain);
    }
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const ModulePointer module = waiting_.front();
      for (const PeImport& import : module->file->imports()) {
        if (!import.delayed) bind(*module, import);
        if (import.delayed && request.kind != Kind::preload) list_delayed(*module, import);
      }
    }
  }

  LoadPrediction& result() { return result_; }
  Process& process() { return process_; }

 private:
  void load_path(const std::string& target, const text::Strings& chain) {
    const std::string name = path::filename(target);
    const auto path = setting_.search.find_in(path::parent(target), name);
    if (!path) {
      report_missing(name, chain);
    } else if (const auto loaded = process_.by_path.find(text::lower(*path));
               loaded != process_.by_path.end()) {
      list(loaded->second->library, chain);
      if (loaded->second->file) waiting_.push_back(loaded->second);
    } else {
      map({.name = name, .path = path, .search = {SearchStep::given_dll_path}}, chain);
    }
  }

  // The module that an import of `name` binds to, or null.
  ModulePointer acquire(const std::string& name, const text::Strings& chain) {
    if (is_api_set(name)) return nullptr;
    if (const auto loaded = process_.by_name.find(text::lower(name));
        loaded != process_.by_name.end()) {
      Library library = loaded->second->library;
      if (library.path && loaded->second->request == 0)
        library.search = {SearchStep::loaded_by_python};
      list(std::move(library), chain);
      return loaded->second;
    }
    if (!belongs_to_another_python(name)) {
      if (auto found = search_for(name)) return map(*std::move(found), chain);
      if (const auto excuse = excuse_for_absence(name)) {
        return remember({.library = {.name = name, .search = {*excuse}, .unchecked = true}}, chain);
      }
    }
    report_missing(name, chain);
    return nullptr;
  }

  // Even where it can be found, CPython refuses it: "Module use of python39.dll conflicts".
  bool belongs_to_another_python(const std::string& name) const {
    const auto wanted = python_of_dll(name);
    return wanted && setting_.python != nullptr &&
           *wanted != setting_.python->version.major_minor();
  }

  std::optional<Library> search_for(const std::string& name) const {
    const DllSearch& search = setting_.search;
    // System32's comctl32.dll is 5.82, and lacks names of the version 6 that manifests ask for.
    if (source_of_dll(name).origin == DllOrigin::winsxs) return std::nullopt;
    if (source_of_dll(name).origin == DllOrigin::known) {
      const auto path = search.find_in(search.system_folder(), name);
      if (!path) return std::nullopt;
      return Library{.name = name, .path = path, .search = {SearchStep::known_dlls}};
    }
    // A file for another machine is passed over; it is the error only if nothing else is found.
    Library library{.name = name};
    std::optional<Library> foreign;
    text::Strings seen;
    for (const auto& [folder, step] : order_.folders) {
      const auto path = search.find_in(folder, name);
      if (!path || has(seen, text::lower(*path))) continue;
      seen.push_back(text::lower(*path));
      if (library.path) {
        library.other_copies.push_back({*path, PassedOver::comes_later});
      } else if (const auto file = PeFile::open(setting_.host, *path);
                 file && !setting_.accepts(*file, *path)) {
        library.other_copies.push_back(
            {*path, PassedOver::other_machine, describe(file->machine())});
        if (!foreign) foreign = {.name = name, .path = path, .search = {step}};
      } else {
        library.path = path;
        library.search = {step};
      }
    }
    return library.path ? library : foreign;
  }

  std::optional<SearchStep> excuse_for_absence(const std::string& name) const {
    if (python_of_dll(name) || text::lower(name) == "python3.dll")
      return SearchStep::part_of_python;
    const DllSource source = source_of_dll(name);
    if (source.origin == DllOrigin::winsxs) return SearchStep::manifest;
    const bool is_real_windows = setting_.kernel32 && !setting_.kernel32->is_from_wine();
    if (source.is_part_of_windows() && !is_real_windows) return SearchStep::part_of_windows;
    if (source.origin == DllOrigin::other || setting_.kernel32) return std::nullopt;
    return SearchStep::no_system32;
  }

  ModulePointer map(Library library, const text::Strings& chain) {
    Module module{std::move(library)};
    const std::string path = *module.library.path;
    auto file = PeFile::open(setting_.host, path);
    if (!file) {
      report(LoadFault::damaged, module, chain, file.error().message);
    } else if (!setting_.accepts(*file, path)) {
      report(LoadFault::wrong_machine, module, chain,
             fmt::format("it is for {}, and the process is {}", describe(file->machine()),
                         describe(*setting_.machine)));
    } else if (!file->is_from_wine()) {  // Wine's lack exports that Microsoft's have.
      module.library.commit_bytes = file->writable_bytes();
      module.file = *std::move(file);
    }
    const bool is_trusted = source_of_dll(module.library.name).is_part_of_windows() &&
                            !setting_.search.system_folder().empty() &&
                            path::is_within(path, setting_.search.system_folder());
    ModulePointer added = remember(std::move(module), chain);
    process_.by_path.emplace(text::lower(path), added);
    if (added->file && !is_trusted) waiting_.push_back(added);
    return added;
  }

  ModulePointer remember(Module module, const text::Strings& chain) {
    module.request = request_;
    module.chain = chain;
    module.chain.push_back(module.library.path.value_or(module.library.name));
    list(module.library, chain);
    auto added = std::make_shared<const Module>(std::move(module));
    process_.by_name.emplace(text::lower(added->library.name), added);
    return added;
  }

  bool list(Library library, const text::Strings& chain) {
    if (!listed_.insert(text::lower(library.name)).second) return false;
    library.needed_by = chain.empty() ? "" : chain.back();
    result_.libraries.push_back(std::move(library));
    return true;
  }

  // Nothing fails until it is called, so it is listed and not followed.
  void list_delayed(const Module& user, const PeImport& import) {
    const std::string name = with_extension(import.dll);
    if (is_api_set(name) || source_of_dll(name).is_part_of_windows() ||
        process_.by_name.contains(text::lower(name)) || has(delayed_, text::lower(name))) {
      return;
    }
    delayed_.push_back(text::lower(name));
    result_.libraries.push_back({.name = name,
                                 .search = {SearchStep::delay_loaded},
                                 .needed_by = user.chain.back(),
                                 .unchecked = true});
  }

  void bind(const Module& user, const PeImport& import) {
    const ModulePointer provider = acquire(with_extension(import.dll), user.chain);
    const bool needs_new_runtime = needs_new_mutex(*user.file, import);
    if (auto* listed = find_by(result_.libraries, &Library::path, user.library.path)) {
      listed->needs_new_runtime = listed->needs_new_runtime || needs_new_runtime;
    }
    if (!provider || !provider->file) return;
    text::Strings missing;
    for (const PeSymbol& symbol : import.symbols) {
      if (!resolves(provider, symbol)) missing.push_back(symbol.str());
    }
    if (!missing.empty()) {
      const auto serves = [&](const PeFile& other) {
        return std::ranges::all_of(import.symbols, [&](const PeSymbol& symbol) {
          return other.find_export(symbol).has_value();
        });
      };
      report(LoadFault::missing_symbol, *provider, user.chain, "", serves).symbols = missing;
    } else if (needs_new_runtime && lacks_new_mutex(*provider->file) &&
               !std::exchange(told_old_runtime_, true)) {
      report(LoadFault::missing_version, *provider, user.chain,
             "version " + provider->file->file_version()->str(),
             [](const PeFile& other) { return !lacks_new_mutex(other); })
          .symbols = {new_mutex_version().str()};
    }
  }

  // A forwarded export makes the loader load the DLL that it names.
  bool resolves(ModulePointer module, PeSymbol symbol) {
    for (int forwards = 0; forwards < most_forwards; ++forwards) {
      const auto found = module->file->find_export(symbol);
      if (!found || found->forwarded_dll.empty()) return found.has_value();
      module = acquire(found->forwarded_dll, module->chain);
      if (!module || !module->file) return true;  // Trusted, or already reported.
      symbol = found->forwarded_symbol;
    }
    return false;
  }

  using Test = std::function<bool(const PeFile&)>;

  // Sound copies of `name`, other than `taken`, that pass `serves`.
  std::vector<OtherCopy> copies_that_serve(const std::string& name, const std::string& taken,
                                           const text::Strings& chain, const Test& serves) const {
    std::vector<DllSearch::UnusedFolder> folders;
    folders.reserve(order_.folders.size());
    for (const auto& folder : order_.folders)
      folders.push_back({folder.path, PassedOver::comes_later});
    append(folders, setting_.search.passed_over(order_));
    for (const auto& user : chain) {
      folders.push_back(
          {path::parent(user), order_.uses_path ? PassedOver::not_on_path : PassedOver::not_added});
    }
    std::vector<OtherCopy> copies;
    for (const auto& [folder, reason] : folders) {
      const auto path = setting_.search.find_in(folder, name);
      if (!path || text::lower(*path) == text::lower(taken)) continue;
      const auto file = PeFile::open(setting_.host, *path);
      if (file && setting_.accepts(*file, *path) && (!serves || serves(*file)) &&
          find_by(copies, &OtherCopy::path, *path) == nullptr) {
        copies.push_back({*path, reason});
      }
    }
    return copies;
  }

  // The copies that would still come before a good one, were the copy at fault removed.
  std::vector<OtherCopy> unfit_copies(const LoadProblem& problem) const {
    const auto& good = problem.other_copies;
    // For a runtime, installing the Redistributable puts a good copy in System32.
    const bool is_runtime = source_of_dll(problem.library).origin == DllOrigin::runtime;
    if (problem.path.empty() || (good.empty() && !is_runtime)) return {};
    // The folder of a good copy that is not searched yet would be added before this step.
    const bool needs_adding = !good.empty() && good.front().why != PassedOver::comes_later;
    const SearchStep overtaken =
        order_.uses_path ? SearchStep::path_variable : SearchStep::system32;
    std::vector<OtherCopy> copies;
    text::Strings seen{text::lower(problem.path)};
    for (const auto& [folder, step] : order_.folders) {
      if (needs_adding && step == overtaken) break;
      const auto path = setting_.search.find_in(folder, problem.library);
      if (path && find_by(good, &OtherCopy::path, *path) != nullptr) break;
      if (path && !has(seen, text::lower(*path))) {
        seen.push_back(text::lower(*path));
        const auto file = PeFile::open(setting_.host, *path);
        if (!file || setting_.accepts(*file, *path))
          copies.push_back({*path, PassedOver::unfit_too});
      }
      if (is_runtime && step == SearchStep::system32 && (path || good.empty())) break;
    }
    return copies;
  }

  LoadProblem& report(LoadFault fault, const Module& module, const text::Strings& chain,
                      std::string detail, const Test& serves = nullptr) {
    const Library& library = module.library;
    LoadProblem problem{.fault = fault,
                        .library = library.name,
                        .path = library.path.value_or(""),
                        .search = library.search,
                        .chain = chain,
                        .detail = std::move(detail),
                        .in_32_bit_process = setting_.machine == PeMachine::x86};
    for (const auto& folder : order_.folders) add_once(problem.steps, folder.step);
    if (order_.uses_path) add_once(problem.steps, SearchStep::path_variable);
    // A copy that every load would find is a stray, whichever load found it first.
    const bool is_private = has(
        std::array{SearchStep::given_dll_path, SearchStep::own_folder, SearchStep::dll_directory},
        library.search.step);
    problem.search.already_loaded = is_private && module.request > 0 && module.request != request_;
    if (!belongs_to_another_python(library.name)) {
      problem.other_copies = copies_that_serve(library.name, problem.path, chain, serves);
      append(problem.other_copies, unfit_copies(problem));
    }
    return result_.problems.emplace_back(std::move(problem));
  }

  // Once, however many files need it.
  void report_missing(const std::string& name, const text::Strings& chain) {
    const Module absent{{.name = name, .search = {SearchStep::not_found}}};
    if (list(absent.library, chain)) report(LoadFault::not_found, absent, chain, "");
  }

  const Setting& setting_;
  Process process_;
  DllSearch::Order order_;
  int request_;
  std::deque<ModulePointer> waiting_;  // Mapped, with imports still to bind.
  std::set<std::string> listed_;
  text::Strings delayed_;
  bool told_old_runtime_ = false;
  LoadPrediction result_;
};

std::optional<PeFile> sound_file(const Host& host, const std::optional<std::string>& path) {
  if (!path) return std::nullopt;
  auto file = PeFile::open(host, *path);
  return file ? std::optional(*std::move(file)) : std::nullopt;
}

Setting setting_for(const Host& host, const PythonEnvironment* python,
                    std::optional<PeMachine> machine) {
  Setting setting{host, python, {host, python, machine == PeMachine::x86}, machine};
  const DllSearch& search = setting.search;
  setting.kernel32 = sound_file(host, search.find_in(search.system_folder(), "kernel32.dll"));
  return setting;
}

class WindowsLoader final : public Loader {
 public:
  WindowsLoader(const Host& host, const PythonEnvironment* python) {
    if (python == nullptr) {
      setting_.emplace(setting_for(host, python, std::nullopt));
      return;
    }
    const auto program = sound_file(host, python->base_interpreter);
    setting_.emplace(setting_for(host, python, program ? program->machine() : PeMachine::x64));
    if (!program) return;
    process_ = attempt({.kind = Kind::native, .target = python->base_interpreter}).process();
  }

  LoadPrediction load(const LoadRequest& request) override {
    if (request.kind == Kind::add_folder) setting_->search.add_folder(request.target);
    if (request.kind == Kind::add_to_path) setting_->search.add_to_path(request.target);
    if (request.kind == Kind::add_folder || request.kind == Kind::add_to_path) return {};
    ++requests_;
    adopt_machine_of(request.target);
    Load first = attempt(request);
    const auto& problems = first.result().problems;
    if (request.kind != Kind::preload ||
        find_by(problems, &LoadProblem::fault, LoadFault::not_found) == nullptr) {
      return conclude(first, request);
    }
    setting_->search.put_added_folders_on_path();
    Load second = attempt(request, Kind::native);
    for (LoadProblem& problem : second.result().problems) {
      std::vector<SearchStep> both = problems.front().steps;
      for (const SearchStep step : problem.steps) add_once(both, step);
      problem.steps = std::move(both);
    }
    return conclude(second, request);
  }

  std::vector<Library> copies_of(const std::string& name) const override {
    std::vector<Library> copies;
    const auto add = [&](const std::optional<std::string>& path, const Search& search) {
      const auto is_it = [&](const Library& copy) {
        return text::lower(*copy.path) == text::lower(*path);
      };
      if (path && std::ranges::none_of(copies, is_it)) copies.push_back({name, path, search});
    };
    if (const auto loaded = process_.by_name.find(text::lower(name));
        loaded != process_.by_name.end()) {
      add(loaded->second->library.path, loaded->second->library.search);
    }
    for (const auto& [folder, step] : setting_->search.order_for(Kind::native, "").folders) {
      add(setting_->search.find_in(folder, name), {step});
    }
    return copies;
  }

  text::Strings search_folders() const override {
    text::Strings folders;
    for (const auto& folder : setting_->search.order_for(Kind::native, "").folders) {
      add_once(folders, folder.path);
    }
    return folders;
  }

 private:
  // Without a Python, the first file says what kind of process this is.
  void adopt_machine_of(const std::string& target) {
    if (setting_->machine) return;
    const Host& host = setting_->host;
    const auto file = is_path(target) ? sound_file(host, target) : std::nullopt;
    setting_->machine = file ? file->machine() : PeMachine::x64;
    if (setting_->machine == PeMachine::x86) {
      setting_.emplace(setting_for(host, nullptr, PeMachine::x86));
    }
  }

  Load attempt(LoadRequest request, std::optional<Kind> search_as = std::nullopt) const {
    std::string own_folder;
    if (is_path(request.target)) {
      request.target = setting_->host.absolute(request.target);
      own_folder = path::parent(request.target);
    }
    Load load(*setting_, process_,
              setting_->search.order_for(search_as.value_or(request.kind), own_folder), requests_);
    load.run(request);
    return load;
  }

  // Windows undoes a load that fails.
  LoadPrediction conclude(Load& load, const LoadRequest& request) {
    const bool worked = load.result().problems.empty();
    if (worked) process_ = std::move(load.process());
    return worked || !request.optional ? std::move(load.result()) : LoadPrediction{};
  }

  std::optional<Setting> setting_;
  Process process_;
  int requests_ = 0;
};

}  // namespace

std::unique_ptr<Loader> make_windows_loader(const Host& host, const PythonEnvironment* python) {
  return std::make_unique<WindowsLoader>(host, python);
}

}  // namespace gpuvet

#include "probes/packages/any_package.h"

#include <algorithm>
#include <functional>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/packages/extensions/torch_extensions.h"
#include "probes/python/packages.h"
#include "probes/python/search_path.h"

namespace gpuvet {
namespace {

// These bound the work for a huge package, and end a walk through a loop of links.
constexpr std::size_t max_sources = 400;
constexpr std::size_t max_folders = 2000;
constexpr std::size_t max_native_modules = 300;
constexpr std::uint64_t max_scanned_bytes = std::uint64_t{128} << 20;

std::string stem_of(const std::string& file) {
  const std::string name = path::filename(file);
  return name.substr(0, name.find('.'));
}

// In Python's order: a package, an extension module, a source file. One that is for another Python,
// or was installed and is gone, still counts as the module that is meant.
std::string module_in(const Site& site, const std::string& folder, const std::string& name) {
  std::string base = path::join(folder, name);
  if (site.host.is_file(path::join(base, "__init__.py"))) return base;
  const auto names = extension_file_names(*site.python, name);
  for (const auto& file_name : names) {
    if (site.host.exists(path::join(folder, file_name))) return path::join(folder, file_name);
  }
  if (site.host.is_file(base + ".py")) return base + ".py";
  for (const auto& file_name : names) {
    for (const OwnedFile& file : site.ownership.named(file_name)) {
      if (file.path == path::join(folder, file_name)) return file.path;
    }
  }
  const auto foreign = site.host.matching(folder, name + ".cp");
  return foreign.empty() || !is_library_name(foreign.front()) ? "" : foreign.front();
}

// Each module on the way to a dotted name. A namespace package has no file, and is left out.
text::Strings modules_along(const Site& site, std::string folder, const std::string& dotted) {
  text::Strings found;
  for (const auto& part : text::split(dotted, ".")) {
    if (auto module = module_in(site, folder, part); !module.empty()) found.push_back(module);
    folder = path::join(folder, part);
  }
  return found;
}

// The statements that always run: those in the first column, outside strings, on one line each.
text::Strings top_level_imports(std::string_view source) {
  text::Strings statements;
  bool in_string = false;
  bool continued = false;
  for (const auto whole : text::lines(source)) {
    const auto line = whole.substr(0, in_string ? whole.size() : whole.find('#'));
    const bool starts = !in_string && (line.starts_with("import ") || line.starts_with("from "));
    if (starts) statements.emplace_back();
    if (starts || continued) {
      std::string& statement = statements.back().append(line).append(" ");
      continued = line.ends_with('\\') ||
                  (text::contains(statement, "(") && !text::contains(statement, ")"));
    }
    for (const std::string_view quotes : {R"(""")", "'''"}) {
      const auto first = line.find(quotes);
      if (first != std::string_view::npos && first == line.rfind(quotes)) in_string = !in_string;
    }
  }
  return statements;
}

// "from .a import (b as c, d)" gives ".a", ".a.b" and ".a.d".
text::Strings imported_names(const std::string& statement) {
  constexpr std::string_view keyword = "import ";
  const auto at = statement.starts_with(keyword) ? 0 : statement.find(" import ");
  if (at == std::string::npos) return {};
  const std::string from(at == 0 ? "" : text::trim(statement.substr(4, at - 4)));
  text::Strings names;
  if (!from.empty()) names.push_back(from);
  for (const auto& item : text::split(statement.substr(at + keyword.size()), ",")) {
    const auto words = text::words(text::trim(item, " \t()\\"));
    if (words.empty() || words[0] == "*") continue;
    names.push_back(from + (from.empty() || from.ends_with('.') ? "" : ".") + words[0]);
  }
  return names;
}

// Follows a package's unconditional imports of its own modules.
class ImportWalk {
 public:
  ImportWalk(const Site& site, const std::string& module, const std::string& location)
      : site_(site), top_(text::split(module, ".").front()), root_(location) {
    for (std::size_t i = 0; i < text::split(module, ".").size(); ++i) root_ = path::parent(root_);
    follow(modules_along(site, root_, module));
  }

  const text::Strings& native_modules() const { return native_modules_; }
  const std::set<std::string>& imported_tops() const { return imported_tops_; }
  // Its code loads libraries or changes the search, so the loader's rules alone do not apply.
  bool steers_loader() const { return steers_loader_; }
  const std::string& root() const { return root_; }
  const std::string& top() const { return top_; }

 private:
  void follow(const text::Strings& modules) {
    for (const auto& module : modules) {
      if (has(seen_, module) || seen_.size() >= max_sources) continue;
      seen_.push_back(module);
      if (is_library_name(module)) {
        native_modules_.push_back(module);
      } else {
        read(module.ends_with(".py") ? module : path::join(module, "__init__.py"));
      }
    }
  }

  void read(const std::string& file) {
    const std::string source = site_.host.read_or_empty(file);
    for (const char* call :
         {"CDLL(", "LoadLibrary", "load_library(", "add_dll_directory(", "setdlopenflags("}) {
      steers_loader_ = steers_loader_ || text::contains(source, call);
    }
    for (const auto& statement : top_level_imports(source)) {
      for (const auto& name : imported_names(statement)) {
        imported_tops_.insert(name.substr(0, name.find('.')));
        follow(resolve(file, name));
      }
    }
  }

  text::Strings resolve(std::string folder, const std::string& name) const {
    const auto dots = std::min(name.find_first_not_of('.'), name.size());
    for (std::size_t i = 0; i < dots; ++i) folder = path::parent(folder);
    if (dots > 0)
      return dots < name.size() ? modules_along(site_, folder, name.substr(dots)) : text::Strings{};
    if (text::split(name, ".").front() == top_) return modules_along(site_, root_, name);
    // Many packages keep their native module beside their folder.
    for (const auto& file_name : extension_file_names(*site_.python, name)) {
      if (site_.host.exists(path::join(root_, file_name))) return {path::join(root_, file_name)};
    }
    return {};
  }

  const Site& site_;
  std::string top_;
  std::string root_;
  text::Strings seen_;
  text::Strings native_modules_;
  std::set<std::string> imported_tops_;
  bool steers_loader_ = false;
};

// The libraries and extension modules at or below `location`.
text::Strings native_files_below(const Host& host, const std::string& location) {
  if (is_library_name(location)) return {location};
  text::Strings files;
  text::Strings folders{location};
  for (std::size_t next = 0; next < std::min(folders.size(), max_folders); ++next) {
    for (const auto& name : host.list(folders[next])) {
      const std::string entry = path::join(folders[next], name);
      if (is_library_name(name)) {
        files.push_back(entry);
      } else if (!text::contains(name, ".") && name != "__pycache__" && name != "include") {
        folders.push_back(entry);
      }
    }
  }
  return files;
}

// The extension modules for this Python, at or below `location`.
text::Strings native_modules_below(const Site& site, const std::string& location) {
  if (is_library_name(location)) return {location};
  text::Strings modules = native_files_below(site.host, location);
  std::erase_if(modules, [&](const std::string& file) {
    const std::string name = path::filename(file);
    return name.starts_with("lib") || !has(extension_file_names(*site.python, stem_of(name)), name);
  });
  modules.resize(std::min(modules.size(), max_native_modules));
  return modules;
}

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

std::string locate_any_module(const Site& site, const std::string& module) {
  const auto dot = module.rfind('.');
  const std::string parents = dot == std::string::npos ? "" : module.substr(0, dot);
  const std::string name = module.substr(dot + 1);
  std::string namespace_folder;
  for (const SearchFolder& entry : site.python->search_path) {
    const std::string folder =
        parents.empty() ? entry.path : path::join(entry.path, text::replace_all(parents, ".", "/"));
    if (auto found = module_in(site, folder, name); !found.empty()) return found;
    if (namespace_folder.empty() && site.host.is_folder(path::join(folder, name))) {
      namespace_folder = path::join(folder, name);
    }
  }
  return namespace_folder;
}

std::string module_of_distribution(const Site& site, const std::string& distribution) {
  for (const Package& package : site.python->packages) {
    if (canonical_name(package.name) != canonical_name(distribution)) continue;
    text::Strings candidates =
        text::words(site.host.read_or_empty(path::join(package.metadata, "top_level.txt")));
    for (const auto& file : listed_libraries(site.host, package)) {
      const auto parts = text::split(file, "/\\");
      const auto site_packages = std::ranges::find(parts, "site-packages");
      candidates.push_back(site_packages < parts.end() - 1 ? site_packages[1] : parts.front());
    }
    for (const auto& name : candidates) {
      if (!locate_module(site.host, *site.python, name).empty()) return name;
    }
  }
  return "";
}

bool links_to_torch(const Site& site, const std::string& location) {
  text::Strings modules = native_modules_below(site, location);
  const ImportWalk walk(site, stem_of(location), location);
  append(modules, walk.native_modules());
  return std::ranges::any_of(modules, [&](const std::string& module) {
    return std::ranges::any_of(linked_libraries(site.host, module), [](const std::string& name) {
      return has(text::Strings{"libc10.so", "libtorch_cpu.so", "c10.dll", "torch_cpu.dll"}, name);
    });
  });
}

std::set<std::string> packages_imported_by(const Site& site, const Framework& package) {
  if (package.location.empty()) return {};
  return ImportWalk(site, package.module, package.location).imported_tops();
}

text::Strings carried_dll_folders(const Site& site, const std::string& top_folder,
                                  const std::string& module_file) {
  text::Strings folders{top_folder + ".libs", path::join(top_folder, ".libs")};
  // delvewheel names its folder after the distribution: pyzmq.libs serves zmq.
  if (const Package* owner = site.ownership.owner_of(module_file)) {
    for (const auto& folder : site.host.matching(path::parent(top_folder), "", ".libs")) {
      if (canonical_name(path::filename(folder)) == canonical_name(owner->name + ".libs")) {
        add_once(folders, folder);
      }
    }
  }
  return folders;
}

text::Strings files_in_package(const Site& site, const std::string& top_folder,
                               const std::string& module_file) {
  text::Strings files = native_files_below(site.host, top_folder);
  for (const auto& folder : carried_dll_folders(site, top_folder, module_file)) {
    append(files, site.host.matching(folder, ""));
  }
  return files;
}

void model_any_import(ProcessModel& process, Framework& package) {
  const Site& site = process.site();
  const ImportWalk walk(site, package.module, package.location);
  const std::string first = walk.native_modules().empty() ? "" : walk.native_modules().front();
  for (const auto& folder : carried_dll_folders(site, path::join(walk.root(), walk.top()), first)) {
    process.load({LoadRequest::Kind::add_folder, folder});
  }
  const auto import = [&](const std::string& file) {
    return process.import_extension(path::parent(file), stem_of(file));
  };
  for (const auto& file : walk.native_modules()) package.native_modules.push_back(import(file));
  LoadPrediction certain = process.take();
  for (const auto& file : native_modules_below(site, package.location)) {
    if (!has(package.native_modules, file)) import(file);
  }
  package.on_plug_ins.problems = process.take().problems;
  if (walk.steers_loader()) {
    std::erase_if(certain.problems, [&](const LoadProblem& problem) {
      const bool may_be_supplied =
          !problem.deleted && !problem.chain.empty() &&
          (problem.fault == LoadFault::not_found || problem.fault == LoadFault::missing_symbol);
      if (may_be_supplied) package.on_plug_ins.problems.push_back(problem);
      return may_be_supplied;
    });
  }
  package.on_import = std::move(certain);
}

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

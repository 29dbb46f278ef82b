#include "probes/python/script.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/unicode.h"
#include "probes/python/import_statements.h"
#include "probes/python/modules.h"

namespace gpuvet {
namespace {

constexpr std::size_t most_own_modules = 400;
constexpr std::size_t most_script_imports = 200;
constexpr std::size_t most_notebook_values = 2'000'000;

std::string cell_code(const json::Value& cell) {
  const json::Value* type = cell.find("cell_type");
  const json::Value* source = cell.find("source");
  if (type == nullptr || type->string != "code" || source == nullptr) return "";
  std::string typed = source->string;
  for (const json::Value& line : source->items) typed += line.string;
  const auto is_magic = [&](const char* name) { return text::trim(typed).starts_with(name); };
  // The body of any other cell magic, such as %%bash, is not run as Python.
  if (is_magic("%%") && !is_magic("%%time") && !is_magic("%%capture")) return "";
  std::string code;
  for (const auto line : text::lines(typed)) {
    const bool is_command = text::trim(line).find_first_of("%!") == 0;
    if (!is_command) code.append(line).append("\n");
    // To install packages or to change the folder has the effect of a change to the search path.
    if (is_command && (text::contains(line, " install ") || text::contains(line, "%cd")))
      code += "sys.path\n";
  }
  return code;
}

using Place = ImportStatement::Place;

// After that, a module that is nowhere to be seen may be there all the same.
bool changes_search_path(std::string_view code) {
  return std::ranges::any_of(text::lines(code), [](std::string_view line) {
    line = line.substr(0, line.find('#'));
    return text::contains(line, "sys.path") || text::contains(line, "addsitedir(") ||
           text::contains(line, "chdir(");
  });
}

class ScriptWalk {
 public:
  ScriptWalk(const Site& site, const std::string& script)
      : site_(site), folder_(path::parent(site.host.real_path(script))), seen_{script} {}

  void read(const std::string& file, std::string_view code, Place reached) {
    path_is_changed_ = path_is_changed_ || changes_search_path(code);
    for (const ImportStatement& statement : import_statements(code)) {
      Place place = statement.place;
      if (place == Place::main) place = file == seen_.front() ? Place::top : Place::nested;
      if (reached != Place::top) place = reached;
      if (!follow_own(file, statement, place)) add(statement, place);
    }
  }

  const ScriptImports& imports() const { return imports_; }

 private:
  // A module beside the script is the user's code, which is read and never imported. One that has
  // an installed package's name is a fault, which the check of that package finds.
  bool follow_own(const std::string& file, const ImportStatement& statement, Place place) {
    const auto dots = std::min(statement.module.find_first_not_of('.'), statement.module.size());
    std::string root = dots > 0 ? file : folder_;
    for (std::size_t i = 0; i < dots; ++i) root = path::parent(root);
    const std::string top = top_module(statement.module);
    if (dots == 0 &&
        (!locate_any_module(site_, top).empty() ||
         (module_in(site_, root, top).empty() && !site_.host.is_folder(path::join(root, top)))))
      return false;
    for (const auto& name : statement.dotted_names()) {
      std::string folder = root;
      for (const auto& part : text::split(name.substr(dots), ".")) {
        std::string module = part.empty() ? "" : module_in(site_, folder, part);
        folder = path::join(folder, part);
        if (module == folder) module = path::join(folder, "__init__.py");
        if (!module.ends_with(".py") || has(seen_, module) || seen_.size() > most_own_modules)
          continue;
        seen_.push_back(module);
        read(module, script_code(site_.host.read_or_empty(module)).value_or(""), place);
      }
    }
    return true;
  }

  bool is_standard(const std::string& location) const {
    return std::ranges::any_of(site_.python->search_path,
                               [&](const SearchFolder& folder) {
                                 return folder.source == FolderSource::standard_library &&
                                        folder.path == path::parent(location);
                               }) ||
           text::lower(location).ends_with(".zip");
  }

  void add(const ImportStatement& statement, Place place) {
    const bool is_sure = place == Place::top;
    text::Strings& optional = place == Place::tried ? imports_.tried : imports_.conditional;
    text::Strings& modules = is_sure ? imports_.sure : optional;
    const std::string top = top_module(statement.module);
    const std::string location = locate_any_module(site_, top);
    if (top.empty() || is_built_in(top) || is_standard(location)) return;
    if (location.empty()) {
      // Which modules such as _io are built in differs from build to build.
      if (is_sure && !path_is_changed_ && !top.starts_with('_')) add_once(modules, top);
      return;
    }
    const bool is_namespace =
        site_.host.is_folder(location) && !site_.host.exists(path::join(location, "__init__.py"));
    if (!is_namespace) add_once(modules, top);
    // A package's import need not load its parts, and so need not show their faults.
    for (const auto& name : statement.dotted_names()) {
      if (name == top || (!is_sure && !is_namespace)) continue;
      if (!locate_any_module(site_, name).empty()) {
        add_once(modules, name);
      } else if (is_sure && name == statement.module) {
        add_once(imports_.unlocated, name);
      }
    }
  }

  const Site& site_;
  std::string folder_;
  text::Strings seen_;
  ScriptImports imports_;
  bool path_is_changed_ = false;
};

}  // namespace

Result<std::string> script_code(std::string_view content) {
  std::string code = text::from_utf16(content).value_or(std::string(content));
  if (code.starts_with("\xEF\xBB\xBF")) code.erase(0, 3);
  if (code.find('\0') != std::string::npos) return Error{"it is not text"};
  if (!text::trim(code).starts_with('{')) return code;
  const auto notebook = json::parse(code, {.values = most_notebook_values});
  if (!notebook) return Error{"it is not a sound notebook: " + notebook.error().message};
  const json::Value* cells = notebook->find("cells");
  if (cells == nullptr) return Error{"it is JSON, and has no cells as a notebook has"};
  code.clear();
  for (const json::Value& cell : cells->items) code += cell_code(cell);
  return code;
}

Result<ScriptImports> imports_of_script(const Site& site, const std::string& script) {
  const auto content = site.host.read(script);
  if (!content) return content.error();
  const auto code = script_code(*content);
  if (!code) return code.error();
  ScriptWalk walk(site, script);
  walk.read(script, *code, Place::top);
  if (walk.imports().sure.size() + walk.imports().unlocated.size() > most_script_imports)
    return Error{"it imports more than " + std::to_string(most_script_imports) + " modules"};
  return walk.imports();
}

}  // namespace gpuvet

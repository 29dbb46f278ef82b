#include "probes/python/activation.h"

#include "core/base/json.h"
#include "core/base/path.h"

namespace gpuvet {
namespace {

using Variables = std::map<std::string, std::string>;

// Of `conda env config vars set`.
struct CondaState {
  Variables env_vars;
  GPUVET_FIELDS(env_vars)
};

void put_in_front(const Host& host, const std::string& name, const text::Strings& folders,
                  Variables& variables) {
  text::Strings all = folders;
  if (const auto rest = host.variable(name); rest && !rest->empty()) all.push_back(*rest);
  variables[name] = text::join(all, host.os() == Os::windows ? ";" : ":");
}

// Install guides put such a line into activate.d. A script is never run, so one that computes its
// value is passed over.
void apply_export(const Host& host, std::string_view line, Variables& variables) {
  constexpr std::string_view start = "export LD_LIBRARY_PATH=";
  if (!line.starts_with(start)) return;
  std::string value(text::trim(line.substr(start.size()), " \t\""));
  for (const std::string name : {"CONDA_PREFIX", "LD_LIBRARY_PATH"}) {
    const std::string now =
        variables.contains(name) ? variables[name] : host.variable(name).value_or("");
    for (const auto& use : {"${" + name + '}', '$' + name})
      value = text::replace_all(value, use, now);
  }
  if (value.find_first_of("$`'\"#;") == std::string::npos)
    variables["LD_LIBRARY_PATH"] = text::trim(value, ":");
}

}  // namespace

bool is_inactive_conda(const Host& host, const PythonEnvironment& python) {
  return python.kind == EnvironmentKind::conda && python.os == host.os() &&
         !host.program_folder().empty() && python.discovery != Discovery::path_variable &&
         python.discovery != Discovery::watched_job &&
         !host.same_file(host.variable("CONDA_PREFIX").value_or(""), python.prefix);
}

Variables start_variables(const Host& host, const PythonEnvironment& python) {
  const bool windows = python.os == Os::windows;
  const std::string& prefix = python.prefix;
  Variables variables;
  if (python.kind == EnvironmentKind::bundle && python.os == host.os())
    put_in_front(host, windows ? "PATH" : "LD_LIBRARY_PATH", {prefix}, variables);
  if (!python.judged_as_active) return variables;
  variables["CONDA_PREFIX"] = prefix;
  text::Strings folders;
  if (windows) {
    folders = {prefix};
    for (const char* name : {"Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts"})
      folders.push_back(path::join(prefix, name));
  }
  folders.push_back(path::join(prefix, "bin"));
  put_in_front(host, "PATH", folders, variables);
  const auto state =
      json::decode<CondaState>(host.read_or_empty(path::join(prefix, "conda-meta/state")));
  for (const auto& [name, value] : state.value_or({}).env_vars) variables[name] = value;
  for (const auto& script : host.matching(path::join(prefix, "etc/conda/activate.d"), "", ".sh")) {
    const std::string source = windows ? "" : host.read_or_empty(script);
    for (const auto line : text::lines(source)) apply_export(host, line, variables);
  }
  return variables;
}

}  // namespace gpuvet

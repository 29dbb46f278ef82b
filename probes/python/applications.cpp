#include "probes/python/applications.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"

namespace gpuvet {
namespace {

constexpr std::size_t most_entries_tried = 300;

bool is_environment(const Host& host, const std::string& folder) {
  return host.is_file(path::join(folder, "pyvenv.cfg")) ||
         (host.is_folder(path::join(folder, "conda-meta")) &&
          host.is_file(path::join(folder, "bin/python"))) ||
         (host.is_file(path::join(folder, "python.exe")) &&
          !host.matching(folder, "python3", ".dll").empty());
}

const text::Strings& usual_names() {
  static const text::Strings names = text::words(
      "python_embeded python_embedded .venv venv env python runtime .pixi/envs/default "
      "system/python installer_files/env");
  return names;
}

text::Strings first_entries(const Host& host, const std::string& folder) {
  text::Strings entries = host.matching(folder, "");
  entries.resize(std::min(entries.size(), most_entries_tried));
  return entries;
}

text::Strings usual_environments(const Host& host, const std::string& folder) {
  text::Strings found;
  for (const auto& name : usual_names()) {
    if (is_environment(host, path::join(folder, name))) found.push_back(path::join(folder, name));
  }
  return found;
}

std::vector<Interpreter> interpreters_of(const Host& host, const text::Strings& folders,
                                         Discovery discovery) {
  std::vector<Interpreter> all;
  for (const auto& folder : folders) {
    if (const auto one = named_interpreter(host, folder)) all.push_back({one->path, discovery});
  }
  return all;
}

}  // namespace

text::Strings environments_in(const Host& host, const std::string& folder) {
  text::Strings found = usual_environments(host, folder);
  for (const auto& parent : {folder, path::join(folder, ".pixi/envs")}) {
    for (const auto& entry : first_entries(host, parent)) {
      const auto is_it = [&](const std::string& known) { return host.same_file(known, entry); };
      if (is_environment(host, entry) && std::ranges::none_of(found, is_it)) found.push_back(entry);
    }
  }
  return found;
}

std::vector<Interpreter> application_pythons(const Host& host) {
  auto all = interpreters_of(host, environments_in(host, host.working_folder()),
                             Discovery::working_folder);
  if (!host.program_folder().empty())
    append(all, interpreters_of(host, environments_in(host, host.program_folder()),
                                Discovery::beside_gpuvet));
  return all;
}

std::vector<Interpreter> pythons_further_down(const Host& host) {
  text::Strings further;
  for (const auto& entry : first_entries(host, host.working_folder())) {
    if (host.is_folder(entry)) append(further, usual_environments(host, entry));
  }
  return interpreters_of(host, further, Discovery::working_folder);
}

}  // namespace gpuvet

#include "probes/machine/toolkits.h"

#include <algorithm>

#include "core/base/path.h"
#include "probes/machine/windows_variables.h"
#include "probes/python/interpreter.h"

namespace gpuvet {

std::optional<Version> toolkit_version(const Host& host, const std::string& folder) {
  for (const char* header : {"include/cuda.h", "targets/x86_64-linux/include/cuda.h"}) {
    const auto file = host.map(path::join(folder, header));
    if (!file || file->bytes.size() > Host::max_text_bytes) continue;
    if (const auto number = defined_number(file->bytes, "CUDA_VERSION")) {
      return Version::from_cuda(*number);
    }
  }
  return std::nullopt;
}

text::Strings library_folders_of(const Toolkit& toolkit) {
  text::Strings folders{"lib64", "lib", "bin", "bin/x64"};
  for (auto& folder : folders) folder = path::join(toolkit.path, folder);
  return folders;
}

std::optional<int> defined_number(std::string_view header, std::string_view macro) {
  for (auto at = header.find(macro); at != std::string_view::npos;
       at = header.find(macro, at + 1)) {
    const auto line = header.substr(header.rfind('\n', at) + 1, 200);
    const auto words = text::words(line.substr(0, line.find('\n')));
    if (words.size() < 3 || words[0] != "#define" || words[1] != macro) continue;
    if (const auto number = text::to_integer(words[2])) return static_cast<int>(*number);
  }
  return std::nullopt;
}

std::vector<Toolkit> find_toolkits(const Host& host) {
  std::vector<Toolkit> toolkits;
  const auto add = [&](const std::string& folder, Discovery discovery) {
    const auto is_known = [&](const Toolkit& known) { return host.same_file(known.path, folder); };
    if (!host.is_folder(folder) || std::ranges::any_of(toolkits, is_known)) return;
    const auto version = toolkit_version(host, folder);
    const bool has_nvcc = !host.matching(path::join(folder, "bin"), "nvcc").empty();
    if (version || has_nvcc) toolkits.push_back({folder, version, discovery});
  };
  add(host.variable("CUDA_HOME").value_or(""), Discovery::cuda_home);
  add(host.variable("CUDA_PATH").value_or(""), Discovery::cuda_path);
  if (const auto nvcc = find_program(host, "nvcc")) {
    add(path::parent(path::parent(host.real_path(*nvcc))), Discovery::nvcc_on_path);
  }
  const auto add_usual = [&](const std::string& parent, std::string_view prefix) {
    for (const auto& folder : host.matching(parent, prefix)) add(folder, Discovery::usual_folder);
  };
  if (host.os() == Os::windows) {
    add_usual(toolkits_folder(host), "v");
  } else {
    add_usual("/usr/local", "cuda");
    add_usual("/opt", "cuda");
  }
  return toolkits;
}

}  // namespace gpuvet

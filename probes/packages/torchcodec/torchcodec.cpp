#include <algorithm>
#include <map>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "embedded/extension_adapter.h"
#include "probes/packages/extensions/torch_extensions.h"
#include "probes/packages/kind.h"
#include "probes/packages/native_files.h"
#include "probes/python/interpreter.h"
#include "probes/python/packages.h"

namespace gpuvet {
namespace {

// It has a set of libraries for each major version of FFmpeg, and takes the newest that loads.
std::vector<text::Strings> sets_by_ffmpeg(const Host& host, const std::string& folder) {
  std::map<char, text::Strings, std::greater<>> sets;
  for (const auto& file : host.matching(folder, "libtorchcodec")) {
    const char major = stem_of(file).back();
    if (major >= '4' && major <= '9' && is_library_name(file)) sets[major].push_back(file);
  }
  std::vector<text::Strings> all;
  all.reserve(sets.size());
  for (auto& [major, files] : sets) all.push_back(std::move(files));
  return all;
}

void import_torchcodec(ProcessModel& process, Framework& codec) {
  const Site& site = process.site();
  if (const auto ffmpeg = find_program(site.host, "ffmpeg");
      ffmpeg && text::contains(site.host.read_or_empty(path::join(codec.location, "_core/ops.py")),
                               "add_dll_directory"))
    process.load({LoadRequest::Kind::add_folder, path::parent(*ffmpeg)});
  const auto sets = sets_by_ffmpeg(site.host, codec.location);
  if (sets.empty()) return;
  // Where none loads, the set whose FFmpeg is there shows why.
  const auto finds_ffmpeg = [&](const text::Strings& files) {
    const text::Strings linked = linked_libraries(site.host, files.front());
    const auto avcodec = std::ranges::find_if(
        linked, [](const std::string& name) { return text::contains(name, "avcodec"); });
    return avcodec != linked.end() &&
           process.load({.kind = site.os() == Os::windows ? LoadRequest::Kind::ctypes
                                                          : LoadRequest::Kind::native,
                         .target = *avcodec,
                         .caller = files.front(),
                         .optional = true});
  };
  const auto loads = [&](const text::Strings& files) {
    return process.load(
        {.kind = LoadRequest::Kind::ctypes, .target = files.front(), .optional = true});
  };
  auto chosen = std::ranges::find_if(sets, loads);
  if (chosen == sets.end()) chosen = std::ranges::find_if(sets, finds_ffmpeg);
  codec.native_modules = chosen != sets.end() ? *chosen : sets.front();
  for (const auto& file : codec.native_modules) {
    if (!process.load({LoadRequest::Kind::ctypes, file})) break;
  }
  read_extension_build(site.host, codec);
}

}  // namespace

FrameworkKind torchcodec_kind() {
  return {.name = "torchcodec",
          .module = "torchcodec",
          .package = "torchcodec",
          .computes = false,
          .model_import = import_torchcodec,
          .adapter = embedded::extension_adapter,
          .needs = {"torch"}};
}

}  // namespace gpuvet

#include "probes/loader/linux_search.h"

#include "core/base/lists.h"
#include "core/base/path.h"

namespace gpuvet {
namespace {

bool has_runpath(const LoadedObject* object) {
  return object != nullptr && object->elf.image.value_of(elf::Tag::runpath);
}

bool skips_default_folders(const LoadedObject* object) {
  return object != nullptr && (object->elf.image.value_of(elf::Tag::flags_1).value_or(0) &
                               elf::flag_1_no_default_folders) != 0;
}

// An RPATH is inherited down the chain of needs, and from the program. A RUNPATH turns that off.
std::vector<const LoadedObject*> rpath_holders(const LoadedObject* asker,
                                               const LoadedObject* program) {
  std::vector<const LoadedObject*> holders;
  if (has_runpath(asker)) return holders;
  for (const LoadedObject* object = asker; object != nullptr; object = object->parent) {
    holders.push_back(object);
  }
  if (program != nullptr) add_once(holders, program);
  std::erase_if(holders, has_runpath);
  return holders;
}

}  // namespace

const text::Strings& LinuxSearch::expanded(std::string_view list, std::string_view separators,
                                           const std::string& origin) const {
  const auto [known, is_new] = expanded_lists_.try_emplace(
      std::string(separators).append(list).append(1, '\0').append(origin));
  if (!is_new) return known->second;
  // An empty entry means the working folder.
  for (const auto& entry : text::split(list, separators)) {
    known->second.push_back(path::join(working_folder_, glibc_.expand(entry, origin)));
  }
  return known->second;
}

bool LinuxSearch::exists(const std::string& path) const {
  const auto [known, is_new] = existing_files_.try_emplace(path);
  if (is_new) known->second = host_.exists(path);
  return known->second;
}

std::vector<Candidate> LinuxSearch::folders_before_cache(const LoadedObject* asker,
                                                         const LoadedObject* program) const {
  std::vector<Candidate> found;
  const auto add = [&](std::string_view list, std::string_view separators,
                       const std::string& origin, const Search& search) {
    if (list.empty()) return;
    for (const auto& folder : expanded(list, separators, origin)) found.push_back({folder, search});
  };
  for (const LoadedObject* holder : rpath_holders(asker, program)) {
    add(holder->elf.image.string_of(elf::Tag::rpath).value_or(""), ":", holder->origin,
        holder == asker ? Search{SearchStep::rpath}
                        : Search{SearchStep::inherited_rpath, path::filename(holder->path())});
  }
  add(host_.variable("LD_LIBRARY_PATH").value_or(""), ":;",
      program != nullptr ? program->origin : "", {SearchStep::ld_library_path});
  if (has_runpath(asker)) {
    add(asker->elf.image.string_of(elf::Tag::runpath).value_or(""), ":", asker->origin,
        {SearchStep::runpath});
  }
  return found;
}

void LinuxSearch::look_in(const Candidate& folder, const std::string& name,
                          std::vector<Candidate>& found) const {
  const auto [known, is_new] = existing_subfolders_.try_emplace(folder.path);
  for (const auto& subfolder : is_new ? glibc_.subfolders : text::Strings{}) {
    const std::string path = path::join(folder.path, subfolder);
    if (!host_.is_folder(path)) continue;
    // `..` is resolved by the kernel, after links, so it can be tidied away only if that agrees.
    const std::string tidy = path::normalize(path);
    known->second.push_back(host_.same_file(tidy, path) ? tidy : host_.real_path(path));
  }
  for (const auto& existing : known->second) {
    std::string path = path::join(existing, name);
    if (exists(path)) found.push_back({std::move(path), folder.search});
  }
}

std::vector<Candidate> LinuxSearch::candidates(const std::string& name, const LoadedObject* asker,
                                               const LoadedObject* program) const {
  std::vector<Candidate> found;
  if (text::contains(name, "/")) {
    // Only a name that a file needs has variables in it; a path of ours is taken as it is.
    const bool expands = asker != nullptr && has(asker->elf.image.needed(), name);
    const std::string path =
        path::join(working_folder_, expands ? glibc_.expand(name, asker->origin) : name);
    if (host_.exists(path)) found.push_back({path, {SearchStep::given_path}});
    return found;
  }
  for (const Candidate& folder : folders_before_cache(asker, program)) look_in(folder, name, found);

  const bool use_defaults = !skips_default_folders(asker);
  const auto cached = glibc_.cache.find(name);
  for (const auto& path : cached != glibc_.cache.end() ? cached->second : text::Strings{}) {
    // The loader takes the cache's first entry or none, so the others can only be bystanders.
    if (!host_.is_file(path)) break;
    if (use_defaults || !has(glibc_.default_folders, path::parent(path))) {
      found.push_back({path, {SearchStep::ld_so_cache}});
    }
  }
  for (const auto& folder : use_defaults ? glibc_.default_folders : text::Strings{}) {
    look_in({folder, {SearchStep::system_folder}}, name, found);
  }
  return found;
}

text::Strings LinuxSearch::folders(const LoadedObject* asker, const LoadedObject* program) const {
  text::Strings all;
  for (const Candidate& folder : folders_before_cache(asker, program)) add_once(all, folder.path);
  for (const auto& [name, paths] : glibc_.cache) {
    for (const auto& path : paths) add_once(all, path::parent(path));
  }
  for (const auto& folder : glibc_.default_folders) add_once(all, folder);
  return all;
}

}  // namespace gpuvet

#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/facts/library.h"
#include "probes/loader/elf_library.h"
#include "probes/loader/glibc.h"

namespace gpuvet {

// A file in the modelled process.
struct LoadedObject {
  Library library;
  ElfLibrary elf;
  FileId id;
  std::string origin;                    // $ORIGIN.
  const LoadedObject* parent = nullptr;  // The file that needs it. None for one that was opened.
  text::Strings names;                   // Each name that it answers to.
  std::vector<LoadedObject*> needs;
  bool incomplete = false;  // Something that it needs did not load.

  const std::string& path() const { return *library.path; }
};

struct Candidate {
  std::string path;
  Search search;
};

// glibc's search order for a library's name.
class LinuxSearch {
 public:
  LinuxSearch(const Host& host, const Cpu& cpu) : host_(host), glibc_(Glibc::read(host, cpu)) {}

  const Glibc& glibc() const { return glibc_; }

  // Everything of that name which exists, in the order in which it is tried. `asker` needs or
  // opens it, and `program` is the process's executable; either may be null.
  std::vector<Candidate> candidates(const std::string& name, const LoadedObject* asker,
                                    const LoadedObject* program) const;
  // Every folder in which `asker` would find a library.
  text::Strings folders(const LoadedObject* asker, const LoadedObject* program) const;

 private:
  std::vector<Candidate> folders_before_cache(const LoadedObject* asker,
                                              const LoadedObject* program) const;
  void look_in(const Candidate& folder, const std::string& name,
               std::vector<Candidate>& found) const;
  const text::Strings& expanded(std::string_view list, std::string_view separators,
                                const std::string& origin) const;
  bool exists(const std::string& path) const;

  const Host& host_;
  Glibc glibc_;
  std::string working_folder_ = host_.working_folder();
  // A hundred libraries ask for the same few names in the same few folders.
  mutable std::map<std::string, text::Strings> existing_subfolders_;
  mutable std::unordered_map<std::string, text::Strings> expanded_lists_;
  mutable std::unordered_map<std::string, bool> existing_files_;
};

}  // namespace gpuvet

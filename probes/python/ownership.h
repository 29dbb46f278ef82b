#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/facts/python.h"
#include "platform/host.h"

namespace gpuvet {

struct OwnedFile {
  std::string path;
  const Package* package = nullptr;
};

// Which package installed which native library. It points into the environment that it was given.
class Ownership {
 public:
  // `python` may be null, and then nothing has an owner.
  Ownership(const Host& host, const PythonEnvironment* python);

  const Package* owner_of(const std::string& path) const;
  // The listed files of that name, whether or not they are still there.
  std::vector<OwnedFile> named(const std::string& file_name) const;
  // The entry for that very path, whether or not the file is still there.
  std::optional<OwnedFile> listed_at(const std::string& file) const;
  // Every listed file, by name.
  const std::multimap<std::string, OwnedFile>& files() const { return by_name_; }

 private:
  std::string key(const std::string& file_name) const;

  const Host& host_;
  bool ignores_case_;
  std::multimap<std::string, OwnedFile> by_name_;
};

}  // namespace gpuvet

#pragma once

#include <set>
#include <string>
#include <vector>

#include "probes/python/import_statements.h"
#include "probes/site.h"

namespace gpuvet {

// What a package's import does, as far as its unconditional imports of its own modules show.
struct ImportWalk {
  struct Foreign {
    std::string module;  // With its dots.
    std::string file;    // That imports it.
  };

  ImportWalk(const Site& site, const std::string& module, const std::string& location);

  bool imports(const std::string& top_level_module) const;

  std::string top_folder;  // Of the whole package.
  text::Strings native_modules;
  std::vector<Foreign> foreign;
  std::set<std::string> tried;  // Top-level modules that it imports if they are there.
  // The sources that load libraries or change the search, so the loader's rules alone do not apply.
  text::Strings steering_files;

 private:
  void follow(const Site& site, const text::Strings& modules);
  void read(const Site& site, const std::string& file);
  text::Strings resolve(const Site& site, std::string folder, const std::string& name) const;

  text::Strings seen_;
};

}  // namespace gpuvet

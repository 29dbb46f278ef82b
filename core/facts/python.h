#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/version.h"
#include "core/facts/machine.h"

namespace gpuvet {

GPUVET_ENUM(EnvironmentKind, system, venv, uv, conda)

struct SearchFolder {
  std::string path;
  std::string origin;  // "PYTHONPATH", "standard library", "user site", "site-packages", "x.pth".
  GPUVET_FIELDS(path, origin)
};

struct Package {
  std::string name;
  std::string version;
  std::string installer;  // "pip", "uv", "conda"; empty if it is not recorded.
  std::string build;      // conda's build string.
  std::string channel;    // conda's.
  std::string location;   // The folder that its listed files are relative to.
  std::string metadata;   // Its .dist-info or .egg-info, or its file in conda-meta.
  GPUVET_FIELDS(name, version, installer, build, channel, location)
};

struct PythonEnvironment {
  Os os = Os::linux_gnu;
  EnvironmentKind kind = EnvironmentKind::system;
  std::string interpreter;       // What the user runs.
  std::string base_interpreter;  // The program that the process really runs.
  std::string found_by;
  std::string prefix;
  std::string base_prefix;
  Version version;
  std::string conda_program;  // The one that made a conda environment: "conda", "micromamba".
  std::vector<SearchFolder> search_path;
  std::vector<Package> packages;
  std::vector<std::string> editable_finders;  // The source of each of setuptools'. Not saved.
  std::vector<std::string> dll_folders;       // Of os.add_dll_directory, in a trial. Not saved.
  GPUVET_FIELDS(os, kind, interpreter, base_interpreter, found_by, prefix, base_prefix, version,
                conda_program, search_path, packages)
};

}  // namespace gpuvet

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/facts/library.h"

namespace gpuvet {

// One thing that a program asks of the loader.
struct LoadRequest {
  enum class Kind {
    extension,  // Python imports an extension module.
    ctypes,     // ctypes.CDLL, with its default mode.
    native,     // Native code calls dlopen or LoadLibrary.
    preload,  // Windows: as `ctypes`; after error 126, as `native` with the added folders on PATH.
    add_folder,  // Windows: os.add_dll_directory.
    add_to_path  // Windows: a folder is put at the front of PATH.
  };
  Kind kind = Kind::extension;
  std::string target;     // A path, or a bare name to search for.
  std::string caller;     // Of a `native` request: the file that makes it.
  bool global = false;    // Linux: RTLD_GLOBAL.
  bool optional = false;  // The program carries on if this fails, so it is no problem.
};

// A model of one process's dynamic loader. It reads files and runs nothing.
class Loader {
 public:
  virtual ~Loader() = default;

  // Loads a file and what it needs, into the process as earlier requests left it. The result has
  // the libraries that this request added or missed, and may repeat earlier ones that it needs.
  // A failed optional request changes nothing, and its result is empty.
  virtual LoadPrediction load(const LoadRequest& request) = 0;

  // Every file that a `native` request for `name` could reach now; the one that wins is first.
  virtual std::vector<Library> copies_of(const std::string& name) const = 0;
  // The folders that such a request searches.
  virtual text::Strings search_folders() const = 0;
};

}  // namespace gpuvet

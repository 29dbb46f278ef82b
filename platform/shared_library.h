#pragma once

#include <string>
#include <utility>

#include "core/base/result.h"

namespace gpuvet {

// Foreign code, loaded at run time. Only a worker may do this. A library is never unloaded:
// vendor libraries keep threads and exit handlers that would outlive their code.
class SharedLibrary {
 public:
  // Its dependencies are found as the system's loader finds them, and on Windows also beside it.
  static Result<SharedLibrary> open(const std::string& path);

  const std::string& path() const { return path_; }
  void* address_of(const char* symbol) const;

  // Sets `function`, and returns whether the symbol exists.
  template <class Function>
  bool bind(const char* symbol, Function*& function) const {
    function = reinterpret_cast<Function*>(address_of(symbol));
    return function != nullptr;
  }

 private:
  SharedLibrary(void* handle, std::string path) : handle_(handle), path_(std::move(path)) {}

  void* handle_;
  std::string path_;
};

}  // namespace gpuvet

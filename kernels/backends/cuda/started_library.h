#pragma once

#include <memory>
#include <string>

#include "core/base/version.h"
#include "kernels/backends/cuda/session.h"

namespace gpuvet::cuda {

// cuBLAS or cuDNN, with a handle in a session of its own.
template <class Table, class Handle>
struct StartedLibrary {
  static Result<std::shared_ptr<StartedLibrary>> open(const BackendRequest& request,
                                                      const std::string& name) {
    // The library opens the driver by name, and so gets the copy that is loaded by then.
    const auto opened = Session::open(request);
    if (!opened) return opened.error();
    const auto table = load_function_table<Table>(request.library);
    if (!table) return table.error();
    const auto told = version(*table);
    if (!told) return told.error();
    const std::string full_name = name + " " + told->str();
    auto made = create_owned(*table, table->create, table->destroy);
    if (!made) return Error{full_name + ": " + made.error().message};
    return std::make_shared<StartedLibrary>(
        StartedLibrary{*opened, *table, *told, full_name, *std::move(made)});
  }

  const Version& capability() const { return session->context().gpu().compute_capability; }
  BackendDescription describe() const { return session->describe(title); }

  std::shared_ptr<Session> session;  // First, so that it is released last.
  Table api;
  Version release;
  std::string title;  // "cuBLAS 12.1.3".
  Owned<Handle> handle;
};

}  // namespace gpuvet::cuda

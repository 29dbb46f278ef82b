#include "platform/files/save_file.h"

#include <random>

#include "core/base/path.h"
#include "platform/host.h"
#include "platform/windows/win32.h"

namespace gpuvet {

Status save_file(const std::string& path, std::string_view content) {
  const Host& host = real_host();
  if (host.is_folder(path)) return Error{"it is a folder"};
  if (host.stat(path).kind == FileKind::special) {
    // A pipe or a device, such as NUL, is written to and never replaced.
    const Handle stream = open_shared(system_path(path), GENERIC_WRITE);
    if (!stream || !write_all(stream.get(), content)) return Error{error_text()};
    return Done{};
  }
  const std::wstring target = system_path(host.real_path(path));
  // Not the process id, which repeats across the hosts that share a folder.
  const std::wstring draft =
      system_path(path::join(path::parent(without_long_prefix(to_utf8(target))),
                             ".gpuvet-" + std::to_string(std::random_device{}()) + ".part"));
  Handle file = open_shared(draft, GENERIC_WRITE, CREATE_NEW);
  if (!file) return Error{error_text()};
  if (write_all(file.get(), content) && ::FlushFileBuffers(file.get()) != 0) {
    file.reset();
    if (::MoveFileExW(draft.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING) != 0) return Done{};
  }
  const Error error{error_text()};
  file.reset();
  ::DeleteFileW(draft.c_str());
  return error;
}

}  // namespace gpuvet

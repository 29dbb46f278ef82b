#include "platform/files/save_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <random>

#include "core/base/path.h"
#include "platform/host.h"
#include "platform/linux/descriptor.h"

namespace gpuvet {
namespace {

// Makes `ulimit -f` an error of the write, like a full disk, and not the end of the process.
class SizeLimitAsError {
 public:
  SizeLimitAsError() : before_(std::signal(SIGXFSZ, SIG_IGN)) {}
  SizeLimitAsError(const SizeLimitAsError&) = delete;
  SizeLimitAsError& operator=(const SizeLimitAsError&) = delete;
  ~SizeLimitAsError() { std::signal(SIGXFSZ, before_); }

 private:
  void (*before_)(int);
};

// Also where the last link leads to a file that is yet to be made.
std::string behind_links(std::string file) {
  for (int links = 0; links < 40; ++links) {
    const auto target = real_host().link_target(file);
    if (!target) break;
    file = path::join(path::parent(file), *target);
  }
  return file;
}

// /dev/stdout may lead to an ordinary file, which the shell has open.
int own_stream_named(const std::string& file) {
  if (file == "/dev/stdout" || file == "/dev/fd/1") return STDOUT_FILENO;
  return file == "/dev/stderr" || file == "/dev/fd/2" ? STDERR_FILENO : -1;
}

bool fill_draft(const Descriptor& file, std::string_view content, const struct stat* earlier) {
  if (earlier != nullptr) ::fchmod(file.get(), earlier->st_mode & 0777);
  return write_all(file.get(), content) && ::fsync(file.get()) == 0;
}

// A file that has no name until it is whole leaves nothing behind at a kill. NFS has no such files.
bool write_draft(const std::string& draft, std::string_view content, const struct stat* earlier) {
  Descriptor file(::open(path::parent(draft).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (file) {
    if (!fill_draft(file, content, earlier)) return false;
    const std::string name = "/proc/self/fd/" + std::to_string(file.get());
    if (::linkat(AT_FDCWD, name.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      return true;
    }
  }
  file.reset(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  return file && fill_draft(file, content, earlier);
}

}  // namespace

Status save_file(const std::string& path, std::string_view content) {
  const SizeLimitAsError size_limit;
  if (const int own = own_stream_named(path); own >= 0) {
    return write_all(own, content) ? Status(Done{}) : Error{errno_text()};
  }
  struct stat earlier{};
  const bool existed = ::stat(path.c_str(), &earlier) == 0;
  if (!existed && errno == ELOOP) return Error{errno_text()};
  if (existed && !S_ISREG(earlier.st_mode)) {
    // A pipe or a device is written to and never replaced.
    const Descriptor stream(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream.get(), content)) return Error{errno_text()};
    return Done{};
  }
  const std::string target = behind_links(path.starts_with('/') ? path : "./" + path);
  // Not the process id, which repeats across the hosts and containers that share a folder.
  const std::string draft = path::join(
      path::parent(target), ".gpuvet-" + std::to_string(std::random_device{}()) + ".part");
  if (!write_draft(draft, content, existed ? &earlier : nullptr) ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const Error error{errno_text()};
    ::unlink(draft.c_str());
    return error;
  }
  return Done{};
}

}  // namespace gpuvet

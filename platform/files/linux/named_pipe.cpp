#include "platform/files/named_pipe.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "platform/linux/descriptor.h"

namespace gpuvet {

Result<std::string> read_named_pipe(const std::string& path, std::size_t limit) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return Error{errno_text()};
  if (!S_ISFIFO(status.st_mode)) return Error{"it is a device or a socket, not a file"};
  const Descriptor pipe(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!pipe) return Error{errno_text()};
  // A writer that was started along with us gets a moment to open its end.
  constexpr int grace_milliseconds = 1000;
  pollfd waiting{.fd = pipe.get(), .events = POLLIN};
  const bool had_writer = ::poll(&waiting, 1, grace_milliseconds) > 0;
  ::fcntl(pipe.get(), F_SETFL, 0);
  auto content = read_all(pipe.get(), limit);
  if (content && content->empty() && !had_writer)
    return Error{"it is a pipe that nothing writes to"};
  return content;
}

}  // namespace gpuvet

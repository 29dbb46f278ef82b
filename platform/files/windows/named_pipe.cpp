#include "platform/files/named_pipe.h"

namespace gpuvet {

// No Windows shell passes output by a pipe's name; they use standard input.
Result<std::string> read_named_pipe(const std::string& /*path*/, std::size_t /*limit*/) {
  return Error{"it is a device or a pipe, not a file; `-` reads standard input"};
}

}  // namespace gpuvet

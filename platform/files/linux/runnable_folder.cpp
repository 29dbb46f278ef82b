#include "platform/files/runnable_folder.h"

#include <sys/statvfs.h>

#include "platform/host.h"

namespace gpuvet {

std::string runnable_temporary_place(const std::string& usual) {
  const Host& host = real_host();
  const std::string home = host.variable("HOME").value_or("");
  for (const std::string& place :
       text::Strings{usual, "/var/tmp", host.variable("XDG_RUNTIME_DIR").value_or(""), "/dev/shm",
                     home + "/.cache", home}) {
    struct statvfs disk{};
    if (::statvfs(place.c_str(), &disk) == 0 && (disk.f_flag & ST_NOEXEC) == 0 &&
        host.can_write(place))
      return place;
  }
  return usual;
}

}  // namespace gpuvet

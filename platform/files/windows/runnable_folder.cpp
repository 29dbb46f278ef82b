#include "platform/files/runnable_folder.h"

namespace gpuvet {

std::string runnable_temporary_place(const std::string& usual) { return usual; }

}  // namespace gpuvet

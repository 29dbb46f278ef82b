#pragma once

#include <string>
#include <string_view>

#include "platform/host.h"

namespace gpuvet {

// Empty where it is not known.
std::string read_host_name(const Host& host);

// A hash of the host name and of values that no record shows, so that a guessed name cannot be
// checked against it. Empty where the machine has no such value.
std::string read_machine_id(const Host& host);

// In hexadecimal.
std::string sha256(std::string_view bytes);

}  // namespace gpuvet

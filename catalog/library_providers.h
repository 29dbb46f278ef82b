#pragma once

#include <string>

#include "catalog/words.h"

namespace gpuvet {

// What provides a library of system_libraries.txt; empty for any other.
Words system_provider_of(const std::string& library);

// The same for any library that the tables know, by its name alone.
Words any_provider_of(const std::string& library);

}  // namespace gpuvet

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/codes.h"

// What a pasted error message can mean.
namespace gpuvet {

// The codes that can lie behind it, the best match first.
std::vector<Code> codes_behind(std::string_view message);

// The library that it says is not there, in English or Chinese; empty if it names none.
std::string library_missed_in(std::string_view message);

}  // namespace gpuvet

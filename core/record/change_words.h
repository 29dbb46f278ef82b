#pragma once

#include <string>

#include "core/record/comparison.h"

// Words for changes that findings and reports share.
namespace gpuvet {

// "-15%", "+3.2%".
std::string signed_percent(double change);

// "A -> B", "B (new)", "A (gone)". Of a long list of folders, only what came and went.
std::string change_in_words(const Difference& difference);

}  // namespace gpuvet

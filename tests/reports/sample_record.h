#pragma once

#include "core/record/record.h"

namespace gpuvet {

// An invented machine, with something in every part of the record that reports draw.
Record sample_record();
// What `deps` yields for a library with one dependency missing.
Record sample_deps_record();

}  // namespace gpuvet

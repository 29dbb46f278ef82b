#pragma once

#include "core/record/record.h"

namespace gpuvet {

// Imports the record's frameworks in the user's interpreter, and takes each up its steps. With
// `in_order` each is imported after those before it.
void run_frameworks(Record& record, bool in_order, double timeout_seconds);

}  // namespace gpuvet

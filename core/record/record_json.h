#pragma once

#include "core/base/json.h"
#include "core/record/record.h"

// A record's JSON takes seconds to compile, so record_json.cpp does that for everyone.
namespace gpuvet::json {

extern template void store(const Record&, Value&);
extern template bool read(const Value&, Record&);

}  // namespace gpuvet::json

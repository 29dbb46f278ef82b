#include "core/record/record_json.h"

namespace gpuvet::json {

template void store(const Record&, Value&);
template bool read(const Value&, Record&);

}  // namespace gpuvet::json

#pragma once

#include "core/record/record.h"
#include "reports/text/terminal.h"

namespace gpuvet::reports {

void write_measurements(Terminal& out, const Record& record);

}  // namespace gpuvet::reports

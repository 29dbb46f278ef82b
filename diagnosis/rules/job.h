#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "core/record/record.h"

namespace gpuvet {

// Sets the verdicts, findings and checks of a record that has a watch, a machine and the
// libraries that the job loaded. `left_running` are the ids of processes that outlived the program.
void judge_job(Record& record, std::optional<Device> expected,
               const std::set<std::int64_t>& left_running = {});

}  // namespace gpuvet

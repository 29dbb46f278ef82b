#pragma once

#include <functional>

#include "core/record/record.h"
#include "platform/host.h"

namespace gpuvet {

// Judges a copy of the record from files alone, on the given host.
using StaticJudge = std::function<Findings(const Host&, Record)>;

// Tries each fix that changes a path in the model, and says in its finding how that went.
void try_path_changes(const Host& host, Record& record, const StaticJudge& judge);

}  // namespace gpuvet

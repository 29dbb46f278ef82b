#pragma once

#include <string>

#include "core/base/result.h"
#include "core/record/record.h"
#include "harness/cli/options.h"
#include "platform/changed_host.h"

namespace gpuvet {

Record blank_record(const std::string& command);

// A record with its heading, the machine and, where --python names one, the environment.
Result<Record> start_record(const Host& host, Inquiry inquiry, const Options& options);

// Reads the environment of an interpreter or a folder.
Status add_named_python(const Host& host, const std::string& name, Facts& facts);

// Reads the active environment or an application's own, unless the record has one. No Python at all
// is no error.
Status add_active_python(const Host& host, Facts& facts);

// The machine as the programs of the facts' Python see it.
ChangedHost as_python_starts(const Host& host, const Facts& facts);

// Sets what files show of the driver, the frameworks and the libraries in reach. What the facts
// assume of the GPU and the driver stays.
void survey_files(const Host& terminal, Facts& facts);

// Starts the driver, in workers.
void survey_driver(const Options& options, Facts& facts);

}  // namespace gpuvet

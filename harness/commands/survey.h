#pragma once

#include <string>

#include "core/base/result.h"
#include "core/record/record.h"
#include "harness/cli/options.h"
#include "platform/host.h"

namespace gpuvet {

Record blank_record(const std::string& command);

// A record with its heading, the machine and, where --python names one, the environment.
Result<Record> start_record(const Host& host, const std::string& command, const Options& options);

// Reads the environment of an interpreter or a folder.
Status add_named_python(const Host& host, const std::string& name, Record& record);

// Reads the active environment, unless the record has one. No Python at all is no error.
Status add_active_python(const Host& host, Record& record);

// Adds what files show of the driver, the frameworks in `imports` and the libraries in reach.
void survey_files(const Host& host, const text::Strings& imports, Record& record);

// Starts the driver, in workers.
void survey_driver(const Options& options, Record& record);

}  // namespace gpuvet

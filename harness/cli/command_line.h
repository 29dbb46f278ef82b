#pragma once

#include <optional>
#include <string>

#include "core/base/result.h"
#include "harness/cli/options.h"

namespace gpuvet {

struct CommandLine {
  Options options;
  std::optional<std::string> reply;  // Set where the user asked only for help or the version.
};

Result<CommandLine> parse_command_line(text::Strings arguments);

}  // namespace gpuvet

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/facts/machine.h"
#include "reports/redaction/reading.h"

namespace gpuvet::reports::redaction {

// What a shell can put back when the user pastes a suggested command.
enum class OwnValue { home, windows_home, user };

// Replaces the bytes from `begin` up to `end` of a fix by a variable, and corrects the quotes.
Edit as_variable(std::string_view fix, std::size_t begin, std::size_t end, OwnValue value,
                 Shell shell);

// Lets Python expand the variables that as_variable left in its string literals.
std::string with_python_expansion(std::string fix);

}  // namespace gpuvet::reports::redaction

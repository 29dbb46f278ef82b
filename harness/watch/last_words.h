#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpuvet {

// Of the end of a failed job's stderr, the traceback that ended it, or else its last few lines.
// An exception that the job lived through is left out.
std::string last_words_of_job(std::string_view errors, std::optional<int> exit_status);

}  // namespace gpuvet

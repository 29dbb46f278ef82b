#include "harness/watch/last_words.h"

#include <algorithm>

#include "catalog/failure.h"
#include "platform/processes/job.h"

namespace gpuvet {
namespace {

constexpr std::size_t most_plain_lines = 8;
constexpr std::size_t most_traceback_lines = 80;
// An exception's own message may run on for this many.
constexpr std::size_t most_lines_after = 16;

// Colours would hide a traceback's shape.
std::string without_colours(std::string_view text) {
  std::string plain;
  for (auto escape = text.find("\x1b["); escape != std::string_view::npos;
       escape = text.find("\x1b[")) {
    plain += text.substr(0, escape);
    text.remove_prefix(
        std::min(text.find_first_not_of("0123456789;?", escape + 2), text.size() - 1) + 1);
  }
  return plain.append(text);
}

}  // namespace

std::string last_words_of_job(std::string_view errors, std::optional<int> exit_status) {
  // Redaction cannot know half of a name or a password.
  if (errors.size() >= Job::error_output_bytes)
    errors.remove_prefix(std::min(errors.find('\n'), errors.size()));
  const std::string plain = without_colours(errors);
  auto lines = text::lines(plain);
  std::erase_if(lines, [](std::string_view line) { return text::trim(line).empty(); });
  std::size_t end = lines.size();
  std::size_t first = end - std::min(end, most_plain_lines);
  std::size_t past_exception = end;
  while (past_exception > 0 && !is_exception_line(lines[past_exception - 1])) --past_exception;
  // Python ends with 1 after an exception, and torchrun adds a long report of its own.
  const bool is_launched = text::contains(plain, "ChildFailedError");
  if (past_exception > 0 && exit_status == 1 &&
      (is_launched || end - past_exception <= most_lines_after)) {
    first = past_exception - 1;
    while (first > 0 && past_exception - first < most_traceback_lines &&
           !text::contains(lines[first], "Traceback (most recent"))
      --first;
    if (!text::contains(lines[first], "Traceback (most recent") &&
        !text::contains(plain, "File \""))
      first = past_exception - 1;
    end = std::min(end, past_exception + most_lines_after);
  } else {
    first = std::max(first, past_exception);
  }
  std::string words;
  for (std::size_t line = first; line < end; ++line) words.append(lines[line]).append("\n");
  return words;
}

}  // namespace gpuvet

#include "harness/workers/worker_output.h"

#include <utility>

#include "core/base/text.h"

namespace gpuvet {

void keep_tail(std::string& tail, std::string_view more) {
  constexpr std::size_t kept_bytes = 4000;
  tail += more;
  if (tail.size() <= kept_bytes) return;
  tail.erase(0, tail.size() - kept_bytes);
  // Redaction cannot know the second half of a name or a password, so the cut line goes too; or,
  // where that is most of the text, the cut word.
  std::size_t end = tail.find('\n');
  if (end > kept_bytes / 2) end = tail.find(' ');
  if (end <= kept_bytes / 2) tail.erase(0, end + 1);
}

bool WorkerOutput::feed(std::string_view chunk) {
  constexpr std::size_t max_line_bytes = std::size_t{4} << 20;
  bool heard_message = false;
  for (auto end = chunk.find('\n'); end != std::string_view::npos; end = chunk.find('\n')) {
    open_line += chunk.substr(0, end);
    chunk.remove_prefix(end + 1);
    heard_message = take_line() || heard_message;
  }
  open_line += chunk;
  if (open_line.size() > max_line_bytes) keep_tail(noise, std::exchange(open_line, {}));
  return heard_message;
}

bool WorkerOutput::take_line() {
  const std::string line(text::trim(std::exchange(open_line, {}), "\r"));
  if (!line.starts_with(message_marker)) {
    if (!line.empty()) keep_tail(noise, line + "\n");
    return false;
  }
  const auto message = std::string_view(line).substr(message_marker.size());
  if (message == done_message) {
    finished = true;
  } else if (on_message) {
    on_message(message);
  }
  return true;
}

}  // namespace gpuvet

#include "platform/linux/proc_files.h"

#include <unistd.h>

#include "core/base/lists.h"

namespace gpuvet {
namespace {

double count_in(const std::string& word) {
  return static_cast<double>(text::to_integer(word).value_or(0));
}

double seconds_of_ticks(double ticks) {
  return ticks / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

}  // namespace

std::optional<ProcessState> process_in_stat(std::string_view line) {
  // The name is in parentheses, and may hold any character.
  const auto open = line.find('(');
  const auto close = line.rfind(')');
  if (close == std::string_view::npos || close < open) return std::nullopt;
  const auto fields = text::words(line.substr(close + 1));
  if (fields.size() < 20) return std::nullopt;
  // Numbered as in proc(5).
  const auto field = [&](int number) { return text::to_integer(fields[number - 3]).value_or(0); };
  double ticks = 0;
  for (const int number : {14, 15, 16, 17}) ticks += static_cast<double>(field(number));
  return ProcessState{.name = std::string(line.substr(open + 1, close - open - 1)),
                      .ended = fields[0] == "Z" && field(20) <= 1,
                      .parent = field(4),
                      .started = field(22),
                      .cpu_seconds = seconds_of_ticks(ticks)};
}

double wait_seconds_in_schedstat(std::string_view line) {
  const auto fields = text::words(line);
  return fields.size() < 2 ? 0 : 1e-9 * count_in(fields[1]);
}

text::Strings libraries_in_maps(std::string_view maps) {
  constexpr std::string_view deleted = " (deleted)";
  text::Strings paths;
  for (const std::string_view line : text::lines(maps)) {
    const auto slash = line.find('/');
    if (slash == std::string_view::npos) continue;
    std::string_view path = line.substr(slash);
    if (path.ends_with(deleted)) path.remove_suffix(deleted.size());
    if (text::contains(path, ".so") && (paths.empty() || paths.back() != path)) {
      paths.emplace_back(path);
    }
  }
  return paths;
}

double busy_seconds_in_stat(std::string_view table, const std::vector<int>& cores) {
  double ticks = 0;
  for (const std::string_view line : text::lines(table)) {
    if (!line.starts_with("cpu")) break;
    const text::Strings words = text::words(line);
    if (words.size() < 4 || !has(cores, text::to_integer(words[0].substr(3)).value_or(-1)))
      continue;
    for (const int column : {1, 2, 3}) ticks += count_in(words[column]);
  }
  return seconds_of_ticks(ticks);
}

}  // namespace gpuvet

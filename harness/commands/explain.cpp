#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "diagnosis/write_up/write_up.h"
#include "harness/commands/commands.h"
#include "harness/commands/survey.h"
#include "platform/console.h"

namespace gpuvet {
namespace {

constexpr std::size_t max_message_bytes = std::size_t{1} << 20;

// A terminal may have wrapped the message, and PowerShell may have saved it as UTF-16.
std::string comparable(std::string text) {
  std::erase_if(
      text, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == '\0'; });
  return text::lower(text);
}

// How much of the message the page's best pattern accounts for. "..." stands for any text.
std::size_t match_length(const Explanation& page, const std::string& message) {
  std::size_t best = 0;
  for (const auto& pattern : page.messages) {
    std::size_t at = 0;
    for (const auto& part : text::split(text::replace_all(pattern, "...", "\n"), "\n")) {
      if (at != std::string::npos) at = message.find(comparable(part), at);
    }
    if (at != std::string::npos) best = std::max(best, pattern.size());
  }
  return best;
}

}  // namespace

Result<Record> run_explain(const Options& options) {
  Record record = blank_record("explain");
  auto& pages = record.explanations;
  for (const CodeEntry& entry : code_entries()) pages.push_back(explanation_of(entry, english()));
  std::string asked = text::join(options.topic, " ");
  if (asked == "-") {
    asked = read_standard_input(max_message_bytes + 1);
    if (text::trim(asked).empty())
      return Error{"standard input is empty, so there is nothing to explain"};
  }
  if (asked.size() > max_message_bytes)
    return Error{"the message is longer than " + text::bytes(max_message_bytes)};
  if (options.topic.empty()) {
    record.verdict.summary = fmt::format("These are the {} findings.", pages.size());
    return record;
  }
  const std::string id = kebab_case(text::lower(text::trim(asked, " \t\r\n[]`")));
  const auto named = std::ranges::find_if(pages, [&](const Explanation& page) {
    return page.id == id || text::contains(asked, "[" + page.id + "]");
  });
  if (named != pages.end()) {
    pages = {*named};
    record.verdict.summary = "This is what " + pages[0].id + " means.";
    return record;
  }
  const std::string message = comparable(asked);
  std::erase_if(pages, [&](const Explanation& page) { return match_length(page, message) == 0; });
  if (pages.empty()) {
    return Error{
        "that is neither a finding's id nor an error message that gpuvet knows; 'gpuvet explain' "
        "lists the ids"};
  }
  std::ranges::stable_sort(pages, std::greater{},
                           [&](const Explanation& page) { return match_length(page, message); });
  record.verdict.summary =
      fmt::format("That message can mean {}. Run gpuvet in the same terminal to find the cause.",
                  pages.size() == 1 ? "this" : fmt::format("any of these {}", pages.size()));
  return record;
}

}  // namespace gpuvet

#include "catalog/error_texts.h"

#include <algorithm>
#include <map>

#include "core/base/lists.h"

namespace gpuvet {
namespace {

// A terminal may have wrapped the message, and PowerShell may have saved it as UTF-16.
std::string comparable(std::string_view message) {
  std::string bare(message);
  std::erase_if(
      bare, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == '\0'; });
  return text::lower(bare);
}

// "..." stands for any text.
bool holds_pattern(const std::string& message, const std::string& pattern) {
  std::size_t at = 0;
  for (const auto& part : text::split(text::replace_all(pattern, "...", "\n"), "\n")) {
    if (at != std::string::npos) at = message.find(comparable(part), at);
  }
  return at != std::string::npos;
}

bool holds_any(const std::string& line, std::initializer_list<const char*> phrases) {
  return std::ranges::any_of(
      phrases, [&](const char* phrase) { return text::contains(line, comparable(phrase)); });
}

// Chinese puts no space around a name.
text::Strings library_names_of(std::string_view line) {
  std::string ascii(line);
  std::ranges::replace_if(ascii, [](unsigned char c) { return c >= 0x80; }, ' ');
  text::Strings names;
  for (const auto& word : text::split(ascii, " \t'\"`(){}[],:;/\\")) {
    const std::string name(text::trim(word, ".!"));
    const bool is_shared_object =
        name.starts_with("lib") && text::trim(name, "0123456789.").ends_with(".so");
    if (is_shared_object || text::lower(name).ends_with(".dll")) names.push_back(name);
  }
  return names;
}

}  // namespace

std::string library_missed_in(std::string_view message) {
  std::string missed;
  for (const auto line : text::lines(message)) {
    const std::string said = comparable(line);
    const bool is_absent = holds_any(said, {"cannot open shared",
                                            "not found",
                                            "not be found",
                                            "cannot find",
                                            "can't find",
                                            "could not find",
                                            "is missing",
                                            "could not load",
                                            "cannot load",
                                            "can't load",
                                            "unable to load",
                                            "failed to load",
                                            "could not locate",
                                            "not configured correctly",
                                            "找不到",
                                            "缺少",
                                            "缺失",
                                            "丢失",
                                            "未找到",
                                            "无法打开共享",
                                            "无法加载"});
    // These name a library that is there.
    const bool is_another_fault = holds_any(
        said, {"its dependencies", "undefined symbol", "required by", "entry point", "procedure",
               "输入点", "指定的程序", "elf header", "elf class", "too short"});
    const text::Strings names =
        is_absent && !is_another_fault ? library_names_of(line) : text::Strings{};
    if (names.empty()) continue;
    // The loader's own complaint comes last; of the names that were tried, one with a version says
    // most.
    missed = names.back();
    for (const auto& name : names) {
      if (name.starts_with(names.back() + ".") ||
          (name.starts_with(missed) && missed.ends_with(".so")))
        missed = name;
    }
  }
  return missed;
}

std::vector<Code> codes_behind(std::string_view message) {
  constexpr double shape_weight = 30;
  const std::string said = comparable(message);
  const auto& entries = code_entries();
  std::map<std::string, text::Strings::size_type> sharers;
  for (const CodeEntry& entry : entries) {
    for (const auto& pattern : entry.error_texts) ++sharers[pattern];
  }
  // A long text says more than a short one, and one of a single code more than one that many share.
  std::map<Code, double> scores;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    for (const auto& pattern : entries[index].error_texts) {
      if (holds_pattern(said, pattern))
        scores[static_cast<Code>(index)] +=
            static_cast<double>(pattern.size()) / static_cast<double>(sharers[pattern]);
    }
  }
  if (!library_missed_in(message).empty()) scores[Code::library_not_found] += shape_weight;
  std::vector<Code> codes;
  codes.reserve(scores.size());
  for (const auto& [code, score] : scores) codes.push_back(code);
  std::ranges::stable_sort(codes, std::greater{}, [&](Code code) { return scores[code]; });
  return codes;
}

}  // namespace gpuvet

#include "reports/json/record_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/record/record_json.h"
#include "reports/html/packed_text.h"

namespace gpuvet::reports {
namespace {

constexpr json::Limits record_limits{.values = 2'000'000, .objects = 200'000};
constexpr std::size_t max_measurements = 2000;
constexpr std::size_t max_libraries = 10'000;

const Error cut_short{"it is cut short: the record ends in the middle. Save or copy it again"};

// The content of the first <script> element that holds JSON, plain or packed.
Result<std::string> embedded_json(std::string_view page) {
  constexpr auto none = std::string_view::npos;
  for (auto at = page.find("<script"); at != none; at = page.find("<script", at)) {
    const auto tag_end = page.find('>', at);
    if (tag_end == none) break;
    const auto tag = page.substr(at, tag_end - at);
    const bool is_packed = text::contains(tag, "application/gzip");
    if (is_packed || text::contains(tag, "application/json")) {
      const auto end = page.find("</script", tag_end);
      if (end == none) return cut_short;
      const auto content = page.substr(tag_end + 1, end - tag_end - 1);
      if (is_packed) return unpacked(content, max_record_bytes);
      return std::string(content);
    }
    at = tag_end;
  }
  if (!text::contains(page, "<title>gpuvet"))
    return Error{"it is HTML or XML, and no gpuvet report"};
  if (!text::contains(page, "</html>")) return cut_short;
  return Error{"this HTML report holds no record; use the JSON of that run"};
}

Status check_heading(const json::Value& root) {
  const int newest_schema = Record{}.schema;
  const json::Value* schema = root.find("schema");
  const bool has_schema = schema != nullptr && schema->kind == json::Value::Kind::integer;
  const bool is_ours = root.find("gpuvet_version") != nullptr || root.find("verdict") != nullptr ||
                       root.find("measurements") != nullptr;
  if (root.find("benchmarks") != nullptr && root.find("context") != nullptr) {
    return Error{
        "it is Google Benchmark's JSON, not a gpuvet record; save one with `gpuvet bench -o "
        "FILE.json`"};
  }
  if (has_schema && is_ours && schema->integer > newest_schema) {
    return Error{
        fmt::format("its schema {} is newer than this gpuvet, which reads {}; update gpuvet",
                    schema->integer, newest_schema)};
  }
  if (!has_schema || !is_ours || schema->integer < 1)
    return Error{"it is JSON, but not a gpuvet record"};
  return Done{};
}

std::string_view damaged_member(const json::Value& root) {
  for (const std::string_view name : json::names_in(Record::field_names)) {
    json::Value alone{.kind = json::Value::Kind::object};
    if (const json::Value* found = root.find(name)) alone.add(name) = *found;
    if (Record record; !json::read(alone, record)) return name;
  }
  return {};
}

// gpuvet 0.1.0 tells the lines of the stack by their English names alone.
void add_layers(std::vector<Check>& checks) {
  for (Check& check : checks) {
    if (check.layer != Layer::none) continue;
    if (check.name == "GPU") check.layer = Layer::gpu;
    if (check.name == "Driver") check.layer = Layer::driver;
    if (check.name == "Python") check.layer = Layer::python;
  }
}

Result<Record> record_in_json(std::string_view content) {
  bool ended_early = false;
  const auto root = json::parse(content, record_limits, &ended_early);
  if (!root) return ended_early ? cut_short : root.error();
  if (const Status heading = check_heading(*root); !heading) return heading.error();
  Record record;
  if (!json::read(*root, record)) {
    return Error{
        fmt::format("its \"{}\" holds a value that this gpuvet does not know; it is damaged, or "
                    "from a newer one",
                    damaged_member(*root))};
  }
  if (record.measurements.size() > max_measurements)
    return Error{fmt::format("it has more than {} measurements", max_measurements)};
  if (record.libraries.size() > max_libraries)
    return Error{fmt::format("it has more than {} libraries", max_libraries)};
  add_layers(record.checks);
  return record;
}

Result<Record> record_in_text(std::string_view content) {
  // Each pass through PowerShell can add a mark.
  while (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
  content = text::trim(content);
  if (content.empty()) return Error{"it is empty"};
  if (content.front() == '{' || content.front() == '[') return record_in_json(content);
  if (content.front() == '<') {
    const auto embedded = embedded_json(content);
    return embedded ? record_in_json(*embedded) : embedded.error();
  }
  const auto first_line = content.substr(0, content.find('\n'));
  if (text::trim(first_line, "#* ").starts_with("gpuvet")) {
    return Error{
        "it is a text or Markdown report, which does not hold the record; save one with `-o "
        "FILE.json`"};
  }
  return Error{"it is not a gpuvet record: it is neither JSON nor HTML"};
}

}  // namespace

Result<Record> read_record(std::string_view bytes) {
  if (bytes.size() > max_record_bytes)
    return Error{"it is larger than " + text::bytes(max_record_bytes)};
  const auto decoded = text::from_utf16(bytes);
  return record_in_text(decoded ? *decoded : bytes);
}

}  // namespace gpuvet::reports

#include "reports/redaction/redaction.h"

#include <functional>
#include <unordered_map>

#include "core/base/json.h"
#include "reports/redaction/names.h"
#include "reports/redaction/secrets.h"

namespace gpuvet::reports {
namespace {

// `field` is the name of the member, or the key of the map entry, that holds the text.
using StringVisitor = std::function<void(std::string_view field, std::string& text)>;

template <class T>
void visit_strings(std::string_view field, T& value, const StringVisitor& visit) {
  if constexpr (std::is_same_v<T, std::string>) {
    visit(field, value);
  } else if constexpr (HasFields<T>) {
    for_each_field(value, [&](auto name, auto& member) { visit_strings(name, member, visit); });
  } else if constexpr (json::is_a<T, std::optional>) {
    if (value) visit_strings(field, *value, visit);
  } else if constexpr (json::is_a<T, std::vector>) {
    for (auto& item : value) visit_strings(field, item, visit);
  } else if constexpr (json::is_a<T, std::map>) {
    for (T entries = std::exchange(value, {}); !entries.empty();) {
      auto entry = entries.extract(entries.begin());
      visit_strings(entry.key(), entry.mapped(), visit);
      visit(field, entry.key());
      // Two keys may now read the same.
      while (value.contains(entry.key())) entry.key() += '\'';
      value.insert(std::move(entry));
    }
  }
}

// Most texts of a record repeat, as each row's unit and each package's folder do.
void rewrite_each_once(Record& record, const StringVisitor& rewrite) {
  std::unordered_map<std::string, std::unordered_map<std::string, std::string>> known;
  visit_strings("", record, [&](std::string_view field, std::string& value) {
    if (value.empty()) return;
    const auto [entry, is_new] = known[std::string(field)].try_emplace(value, value);
    if (is_new) rewrite(field, entry->second);
    value = entry->second;
  });
}

// A user or a host may be called like a part of the stack, which must keep its name.
void learn_terms(Record& record, redaction::Names& names) {
  visit_strings("", record, [&](std::string_view field, const std::string& value) {
    for (const std::string_view plain : {"id", "backend", "dtype", "unit", "variant", "os_name",
                                         "device_name", "implementation", "instructions"}) {
      if (field == plain) names.keep_words_of(value);
    }
    if (field == "module" || field == "package" || field == "installer") names.keep(value);
  });
  if (record.python) {
    for (const Package& package : record.python->packages) names.keep(package.name);
  }
  for (const SurveyedEnvironment& environment : record.surveyed) {
    if (!environment.python) continue;
    for (const Package& package : environment.python->packages) names.keep(package.name);
  }
  if (!record.machine) return;
  const Machine& machine = *record.machine;
  names.keep_words_of(machine.cpu.name);
  for (const Adapter& adapter : machine.adapters) names.keep_words_of(adapter.name);
  for (const DriverLibrary* library : {&machine.driver.cuda, &machine.driver.nvml}) {
    for (const Gpu& gpu : library->answer.gpus) names.keep_words_of(gpu.name);
  }
}

}  // namespace

Record redacted(Record record, const Identity& local) {
  const Machine machine = record.machine.value_or(Machine{});
  redaction::Names names(local);
  learn_terms(record, names);
  names.add_host(machine.host_name);
  rewrite_each_once(record, [&](std::string_view field, std::string& value) {
    value = redaction::without_secrets(field, std::move(value));
    if (field == "host_name") names.add_host(value);
    names.learn_from(value);
  });
  const bool is_from_elsewhere = record.machine && machine.root.empty() && !record.redacted &&
                                 !names.is_local_host(machine.host_name);
  names.settle(is_from_elsewhere ? std::optional(machine.os) : std::nullopt);
  if (record.machine) record.machine->host_name.clear();
  rewrite_each_once(record, [&](std::string_view field, std::string& value) {
    const bool is_pasted = field == "fix" || field == "command";
    value = names.removed_from(std::move(value),
                               is_pasted ? std::optional(machine.shell) : std::nullopt);
  });
  record.redacted = true;
  return record;
}

Record with_stand_in_user(Record record, const std::function<void(Record&)>& change) {
  const std::string user = "gpuvetstandin";
  const std::string home = "/home/" + user;
  visit_strings("", record, [&](std::string_view, std::string& value) {
    value =
        text::replace_all(text::replace_all(value, redaction::own_mark, user), "~/", home + "/");
  });
  change(record);
  const bool is_windows = record.machine && record.machine->os == Os::windows;
  return redacted(std::move(record), {{user}, {is_windows ? "C:\\Users\\" + user : home}});
}

}  // namespace gpuvet::reports

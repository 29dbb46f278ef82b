#include "diagnosis/compare/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "harness/cli/identity.h"
#include "harness/cli/progress.h"
#include "harness/cli/record_files.h"
#include "harness/commands/commands.h"
#include "harness/commands/survey.h"
#include "platform/hardware/cpu.h"

namespace gpuvet {
namespace {

// Neither is set for a file that is passed over.
struct LoadedRun {
  std::optional<compare::Run> run;
  std::string error;
};

LoadedRun load_run(const Host& host, const RecordFile& file, const reports::Identity& identity) {
  auto record = load_record(host, file.path);
  if (!record) return {.error = record.error().message};
  if (record->compared) {
    // A folder of records often holds the last comparison of them too.
    if (!file.named) return {};
    return {.error =
                fmt::format("'{}' is itself a comparison; `gpuvet report` shows it", file.path)};
  }
  // Otherwise a home folder in one record and ~ in the other would show as a change.
  if (!record->redacted) *record = reports::redacted(std::move(*record), identity);
  return {compare::run_of(*record, file.path == "-" ? "stdin" : file.path)};
}

// Parsing is nearly all of the cost, so the cores share the files.
Result<std::vector<compare::Run>> load_runs(const Host& host,
                                            const std::vector<RecordFile>& files) {
  constexpr int most_threads = 8;
  constexpr std::size_t most_errors = 5;
  const Progress progress("Reading the records");
  const auto identity = local_identity(host);
  std::vector<LoadedRun> loaded(files.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> failures = 0;
  const auto work = [&] {
    for (std::size_t i = 0; failures < most_errors && (i = next++) < files.size();) {
      loaded[i] = load_run(host, files[i], identity);
      if (!loaded[i].error.empty()) ++failures;
    }
  };
  std::vector<std::future<void>> helpers(std::clamp(detect_cpu().usable_cores, 1, most_threads) -
                                         1);
  for (auto& helper : helpers) helper = std::async(work);
  work();
  for (auto& helper : helpers) helper.get();

  std::vector<compare::Run> runs;
  text::Strings errors;
  for (auto& [run, error] : loaded) {
    if (run) runs.push_back(std::move(*run));
    if (!error.empty() && errors.size() < most_errors) errors.push_back(error);
  }
  if (!errors.empty()) return Error{text::join(errors, "\n")};
  return runs;
}

}  // namespace

Result<Record> run_compare(const Host& host, const Options& options) {
  const auto threshold = compare::parse_threshold(options.compare.threshold.value_or("5%"));
  if (!threshold) return threshold.error();
  const auto files = record_files(host, options.compare.files);
  if (!files) return files.error();
  auto runs = load_runs(host, *files);
  if (!runs) return runs.error();
  for (const std::string& output : options.output.files) {
    const auto is_it = [&](const compare::Run& run) { return host.same_file(run.file, output); };
    if (host.is_file(output) && std::ranges::any_of(*runs, is_it)) {
      return Error{fmt::format("-o would write over '{}', which is one of the records", output)};
    }
  }
  if (runs->size() < 2) {
    return Error{"compare needs two records or more: gpuvet compare BEFORE.json AFTER.json"};
  }
  // By name, "after" would come before "before".
  if (runs->size() == 2 && options.compare.files.size() == 1)
    std::ranges::stable_sort(*runs, {}, &compare::Run::created);
  Record record = blank_record("compare");
  compare::compare_runs(std::move(*runs), *threshold, record);
  return record;
}

}  // namespace gpuvet

#include "harness/commands/error_wording.h"

#include "harness/cli/rewording.h"

namespace gpuvet {
namespace {

// Empty where the record cannot be worded again.
Lines errors_in_both(const Record& record) {
  const auto in_english = error_summaries(record, Lang::en);
  const auto in_chinese = error_summaries(record, Lang::zh);
  Lines lines;
  for (std::size_t i = 0; in_english && in_chinese && i < in_english->size(); ++i) {
    lines.push_back(
        say("comparison.in-either", {{"en", in_english->at(i)}, {"zh", in_chinese->at(i)}}));
  }
  return lines;
}

}  // namespace

void ErrorWording::word_in_both(compare::Run& run, const Record& record) {
  if (run.errors.empty()) return;
  text::Strings saved;
  for (const compare::RunError& error : run.errors)
    saved.push_back(english().render(error.summary));
  std::unique_lock lock(mutex_);
  if (!known_.contains(saved)) {
    lock.unlock();
    Lines worded = errors_in_both(record);
    if (worded.empty()) return;
    lock.lock();
    known_.try_emplace(saved, std::move(worded));
  }
  const Lines& worded = known_.at(saved);
  for (std::size_t i = 0; i < run.errors.size(); ++i) run.errors[i].summary = worded.at(i);
}

}  // namespace gpuvet

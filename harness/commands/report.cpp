#include "diagnosis/diagnose.h"
#include "diagnosis/write_up/write_up.h"
#include "harness/cli/record_files.h"
#include "harness/commands/commands.h"
#include "harness/commands/survey.h"
#include "reports/redaction/redaction.h"

namespace gpuvet {
namespace {

Status can_be_judged(const Record& record) {
  if (record.compared)
    return Error{"it is a comparison, which holds no facts; compare its records again"};
  if (record.question.inquiry != Inquiry::none) return check_facts(record);
  if (!record.explanations.empty()) return Error{"it is an explanation, which holds no facts"};
  return Error{"gpuvet " + record.gpuvet_version +
               " saved it without all the facts; run gpuvet on that machine again, or leave out "
               "--rediagnose"};
}

}  // namespace

Result<Record> run_report(const Host& host, const Options& options) {
  auto record = load_record(host, options.file);
  if (!record || !options.rediagnose) return record;
  if (const Status judgeable = can_be_judged(*record); !judgeable) {
    return Error{"cannot diagnose '" + options.file + "' again: " + judgeable.error().message};
  }
  record->diagnosed_by = blank_record("").gpuvet_version;
  if (record->redacted)
    return reports::with_stand_in_user(*std::move(record), [](Record& whole) { write_up(whole); });
  write_up(*record);
  return record;
}

}  // namespace gpuvet

#include "catalog/error_texts.h"
#include "catalog/library_providers.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/watch/watched_job.h"

namespace gpuvet::rules {
namespace {

constexpr int sigkill = 9;

Lines last_lines(const std::string& output) {
  constexpr std::size_t shown = 8;
  Lines lines;
  for (const auto line : text::lines(output)) {
    if (!text::trim(line).empty()) lines.push_back(say("run.printed", {{"line", line}}));
  }
  if (lines.size() > shown) lines.erase(lines.begin(), lines.end() - shown);
  return lines;
}

}  // namespace

// The error of a watched job, where it is not that of a package's loading.
Claims job_failure(const Situation& situation) {
  const auto& watch = situation.facts.watch;
  if (!watch || !watch->failed()) return {};
  const std::string error = error_line_of(watch->error_output);
  if (package_at_fault(situation) != nullptr) return {};
  Claim claim{.code = Code::job_failed,
              .summary = failure_in_words(*watch),
              .evidence = last_lines(watch->error_output),
              .remedy = say("job-failed.fix")};
  if (watch->signal == sigkill) claim.evidence.push_back(say("job-failed.killed"));
  const std::string library = library_missed_in(error);
  if (const Words provider = library.empty() ? Words() : any_provider_of(library);
      !provider.empty())
    claim.remedy = say("dll-fix.comes-with", {{"library", library}, {"provider", provider}});
  const std::vector<Code> codes = codes_behind(error);
  if (codes.empty()) return only(std::move(claim));
  const CodeEntry& best = entry_of(codes.front());
  if (best.is_job_error) {
    claim.code = codes.front();
    claim.remedy = say(best.id + ".what-to-do");
  } else {
    claim.remedy = claim.remedy.then(
        run(say("job-failed.fix-known", {{"id", best.id}}), "gpuvet explain " + best.id));
  }
  return only(std::move(claim));
}

}  // namespace gpuvet::rules

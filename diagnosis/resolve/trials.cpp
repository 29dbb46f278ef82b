#include "diagnosis/resolve/trials.h"

#include <algorithm>

namespace gpuvet {
namespace {

bool has_claim(const Causes& causes, const Claim& wanted) {
  const auto is_it = [&](const Claim& claim) {
    return claim.code == wanted.code && claim.summary == wanted.summary;
  };
  return std::ranges::any_of(causes, [&](const Cause& cause) {
    return is_it(cause.claim) || std::ranges::any_of(cause.adopted, is_it);
  });
}

void add_result(const Causes& before, const Causes& after, Claim& claim) {
  if (has_claim(after, claim)) {
    claim.evidence.push_back(say("trial.no-help", {{"fix", claim.remedy.actions().front().text}}));
    claim.remedy = say("trial.reinstall");
    return;
  }
  const auto next = std::ranges::find_if(after, [&](const Cause& other) {
    return other.severity == Severity::error && !has_claim(before, other.claim);
  });
  claim.evidence.push_back(next == after.end()
                               ? say("trial.clears")
                               : say("trial.clears-and-then", {{"next", next->claim.summary}}));
}

Causes shown_by_files(const Facts& facts, const std::vector<Rule>& rules) {
  const Facts files = without_runs(facts);
  return resolve(Situation(files), rules);
}

}  // namespace

std::vector<std::vector<PathChange>> changes_to_try(const Facts& facts) {
  std::vector<std::vector<PathChange>> all;
  for (const Cause& cause : resolve(Situation(facts), all_rules())) {
    auto changes = cause.claim.remedy.changes();
    if (!changes.empty()) add_once(all, std::move(changes));
  }
  return all;
}

void add_trial_results(const Situation& situation, const std::vector<Rule>& rules, Causes& causes) {
  const Facts& facts = situation.facts;
  if (facts.trials.empty()) return;
  const Causes before = shown_by_files(facts, rules);
  for (Cause& cause : causes) {
    const Trial* trial = find_by(facts.trials, &Trial::changes, cause.claim.remedy.changes());
    // Of what only a run shows, the model can tell nothing.
    if (trial == nullptr || trial->changes.empty() || !has_claim(before, cause.claim)) continue;
    add_result(before, shown_by_files(facts_of(*trial, facts), rules), cause.claim);
  }
}

}  // namespace gpuvet

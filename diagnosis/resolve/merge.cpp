#include "diagnosis/resolve/merge.h"

#include <algorithm>

#include "diagnosis/remedies/driver_update.h"

namespace gpuvet {
namespace {

// A driver that is too old is one error with one floor, whatever it is too old for.
bool share_driver_update(const Cause& one, const Cause& other) {
  return one.claim.driver_floor && other.claim.driver_floor && one.severity == Severity::error &&
         other.severity == Severity::error;
}

bool share_remedy(const Cause& first, const Cause& second) {
  const Claim& one = first.claim;
  const Claim& other = second.claim;
  if (one.remedy != other.remedy) return false;
  if (one.code == other.code && one.summary == other.summary) return true;
  if (first.severity != second.severity || one.remedy.empty()) return false;
  // To reinstall a package fixes one file that is gone and another that is damaged.
  const bool is_one_load =
      one.subject == other.subject && !one.library.empty() && !other.library.empty();
  return one.code == other.code || (is_one_load && one.remedy.is_concrete());
}

// What sets the floor leads the evidence, since a short report shows only the first lines.
void take_floor(Claim& claim, const Claim& higher) {
  Lines lines = higher.evidence;
  for (const Words& line : claim.evidence) add_once(lines, line);
  claim.evidence = std::move(lines);
  claim.driver_floor = higher.driver_floor;
}

void merge_into(Cause& cause, Cause other) {
  Claim& claim = cause.claim;
  if (claim.summary != other.claim.summary)
    add_once(claim.evidence, say("evidence.also", {{"what", other.claim.summary}}));
  if (claim.remedy != other.claim.remedy) {
    // Another build of one package would leave the rest as it is.
    if (other.claim.driver_floor > claim.driver_floor) take_floor(claim, other.claim);
    claim.remedy = update_driver_to(*claim.driver_floor);
  } else if (other.claim.library.empty()) {  // The chain of each of many libraries is only noise.
    for (const Words& line : other.claim.evidence) add_once(claim.evidence, line);
  }
  for (const std::string& name : other.stops) add_once(cause.stops, name);
  cause.adopted.push_back(std::move(other.claim));
  add(cause.adopted, std::move(other.adopted));
}

// A short report shows only a finding's first lines, and must name each card.
void name_other_gpus(Cause& cause) {
  Claim& claim = cause.claim;
  text::Strings others;
  for (const Claim& other : cause.adopted) {
    if (other.code == claim.code && other.subject.kind == Subject::Kind::gpu &&
        other.subject != claim.subject)
      add_once(others, other.subject.name);
  }
  if (others.empty()) return;
  std::ranges::sort(others, {},
                    [](const std::string& index) { return std::pair(index.size(), index); });
  claim.evidence.insert(claim.evidence.begin(),
                        say("evidence.other-gpus", {{"indices", list_of(Joint::all, others)}}));
}

}  // namespace

Causes merge_by_cure(Causes causes) {
  Causes kept;
  for (Cause& cause : causes) {
    const auto same = std::ranges::find_if(kept, [&](const Cause& known) {
      return share_driver_update(known, cause) || share_remedy(known, cause);
    });
    if (same == kept.end()) {
      kept.push_back(std::move(cause));
    } else {
      merge_into(*same, std::move(cause));
    }
  }
  for (Cause& cause : kept) name_other_gpus(cause);
  return kept;
}

}  // namespace gpuvet

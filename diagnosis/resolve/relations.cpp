#include "diagnosis/resolve/relations.h"

#include <algorithm>
#include <array>

#include "core/facts/tried_gpus.h"
#include "core/facts/visible_devices.h"

namespace gpuvet {
namespace {

bool foresees(const Prediction& prediction, const Failure& failure) {
  using enum Prediction::When;
  if (prediction.when == (failure.is_at_import() ? after_import : at_import)) return false;
  if (!prediction.steps.empty() && !has(prediction.steps, failure.step)) return false;
  if (!has(prediction.kinds, failure.kind)) return false;
  return prediction.objects.empty() || failure.objects.empty() ||
         std::ranges::any_of(prediction.objects,
                             [&](const std::string& object) { return failure.names(object); });
}

bool hides(Stage earlier, Stage later) {
  if (earlier == Stage::import) return later != Stage::import && later != Stage::none;
  return earlier == Stage::gpu_use && later == Stage::features;
}

bool explains_in_one_subject(const Weighed& cause, const Weighed& effect) {
  const Claim& deeper = cause.claim;
  const Claim& other = effect.claim;
  if (has(other.yields_to, deeper.code) && cause.severity <= effect.severity) return true;
  // Such a state is harmless until the package fails, and is then what to fix first.
  if (deeper.depth >= Depth::process) {
    return other.depth < deeper.depth && effect.severity == Severity::error;
  }
  if (cause.severity != Severity::error || deeper.depth == Depth::symptom ||
      other.depth == Depth::symptom) {
    return false;
  }
  if (deeper.stage != other.stage) return hides(deeper.stage, other.stage);
  return deeper.stage != Stage::none && other.depth < deeper.depth;
}

// These say more than that something failed, so they stand even if the base fails too.
bool is_telling(const Failure& failure) {
  using enum Signature;
  return has(std::array{hang, wrong_result, fell_back, out_of_memory, gpu_busy}, failure.kind);
}

bool explains_in_dependent(const Examined& base, const Weighed& cause, const Examined& dependent,
                           const Weighed& effect) {
  if (cause.severity != Severity::error) return false;
  const Claim& other = effect.claim;
  const bool falls = dependent.falls_with(base);
  const bool stands_on = has(dependent.needs, base.module) && !base.run.used_gpu;
  if ((falls || stands_on) && has(other.yields_to, cause.claim.code)) return true;
  if (other.depth != Depth::symptom) {
    return stands_on && other.driver_floor && other.driver_floor <= cause.claim.driver_floor;
  }
  if (!dependent.failure || is_telling(*dependent.failure)) return false;
  // Where the base works on some GPUs, the dependent was run on those alone.
  return falls || (stands_on && dependent.run.imported() && base.run.failed_step() != nullptr &&
                   working_gpus(base.run).empty());
}

}  // namespace

const Examined* package_of(const Situation& situation, const Claim& claim) {
  return claim.subject.kind == Subject::Kind::package ? situation.checked(claim.subject.name)
                                                      : nullptr;
}

bool is_refuted(const Situation& situation, const Claim& claim) {
  const Examined* package = package_of(situation, claim);
  if (package == nullptr) return false;
  if (claim.refuted_by_import) return package->run.imported();
  return claim.refuted_on_gpu &&
         computed_on(situation.machine, package->run, *claim.refuted_on_gpu);
}

Match match_of(const Claim& claim, const Examined& package) {
  const bool is_about_it = claim.subject == Subject{Subject::Kind::package, package.module};
  if (!package.failure || (!is_about_it && !has(claim.blocks, package.module))) return Match::none;
  Match best = Match::none;
  for (const Prediction& prediction : claim.predicts) {
    if (!foresees(prediction, *package.failure)) continue;
    best = std::max(best, prediction.is_proof ? Match::proof : Match::likely);
  }
  return best;
}

bool explains(const Situation& situation, const Weighed& cause, const Weighed& effect) {
  if (cause.claim.subject == effect.claim.subject) return explains_in_one_subject(cause, effect);
  if (cause.claim.subject.kind == Subject::Kind::machine) {
    return has(effect.claim.yields_to, cause.claim.code) && cause.severity <= effect.severity;
  }
  const Examined* base = package_of(situation, cause.claim);
  const Examined* dependent = package_of(situation, effect.claim);
  return base != nullptr && dependent != nullptr &&
         explains_in_dependent(*base, cause, *dependent, effect);
}

}  // namespace gpuvet

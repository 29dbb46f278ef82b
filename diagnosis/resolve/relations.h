#pragma once

#include "diagnosis/claim.h"
#include "diagnosis/situation.h"

// How two claims, or a claim and the real run, bear on each other.
namespace gpuvet {

// Null for a claim about no checked package.
const Examined* package_of(const Situation& situation, const Claim& claim);

// Whether a run that worked shows the claim to be wrong.
bool is_refuted(const Situation& situation, const Claim& claim);

enum class Match { none, likely, proof };

// How well `claim` accounts for the failure of `package`.
Match match_of(const Claim& claim, const Examined& package);

// A claim with the severity that it has so far.
struct Weighed {
  const Claim& claim;
  Severity severity;
};

// Whether `cause` explains `effect`, or makes it moot. A real failure is matched by match_of.
bool explains(const Situation& situation, const Weighed& cause, const Weighed& effect);

}  // namespace gpuvet

#include "diagnosis/resolve/weigh.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "diagnosis/resolve/relations.h"

namespace gpuvet {
namespace {

struct Node {
  Claim claim;
  bool is_refuted = false;
  bool has_happened = false;  // A real failure, or an error that it explains, shows it.
  Node* adopter = nullptr;
  Words symptom;  // Lines of evidence: the error that it explains, and the failure.
  Words failure;

  // The one place where a finding gets its severity.
  Severity severity() const {
    if (is_refuted) return Severity::note;
    return std::max(has_happened ? Severity::error : claim.stated_severity(), claim.at_most);
  }
  Node& root() { return adopter != nullptr ? adopter->root() : *this; }
};

using Nodes = std::vector<Node>;

// What would have been an error is now only a gap in the model.
Claim overruled(const Examined& package, const Claim& claim) {
  const std::string& name = package.name;
  return about(
      package, Stage::none,
      {.code = Code::prediction_overruled,
       .summary = claim.refuted_by_import ? say("prediction-overruled.imports", {{"name", name}})
                                          : say("prediction-overruled.computes", {{"name", name}}),
       .evidence = {say("evidence.predicted", {{"what", claim.summary}})},
       .remedy = say("prediction-overruled.fix"),
       .library = claim.library});
}

Nodes overrule(const Situation& situation, Claims claims) {
  Nodes nodes;
  nodes.reserve(2 * claims.size());  // Nodes point at each other.
  for (Claim& claim : claims) {
    const bool refuted = is_refuted(situation, claim);
    Node& node = nodes.emplace_back(Node{std::move(claim), refuted});
    if (refuted && entry_of(node.claim.code).severity == Severity::error) {
      node.adopter =
          &nodes.emplace_back(Node{overruled(*package_of(situation, node.claim), node.claim)});
    }
  }
  return nodes;
}

// Proof comes before a likely effect, then the graver claim, then the deeper one.
Node* best_match(const Examined& package, Nodes& nodes) {
  const auto merit = [&](const Node& node) {
    return std::tuple(node.is_refuted ? Match::none : match_of(node.claim, package),
                      node.severity() == Severity::error, node.claim.depth);
  };
  const auto best = std::ranges::max_element(nodes, {}, merit);
  return best != nodes.end() && std::get<Match>(merit(*best)) != Match::none ? &*best : nullptr;
}

// A failure that matches no claim keeps its symptom as a finding of its own.
void confirm(const Examined& package, Nodes& nodes) {
  Node* cause = best_match(package, nodes);
  if (cause == nullptr) return;
  const Failure& failure = *package.failure;
  // To find no GPU is no failure of a step, and a harmless claim fits it as well as any.
  if (failure.kind == Signature::no_gpu) {
    if (cause->severity() != Severity::error) return;
  } else {
    cause->has_happened = true;
    cause->failure = match_of(cause->claim, package) == Match::proof
                         ? say("evidence.confirmed", {{"error", failure.raw}})
                         : say("evidence.likely-effect", {{"error", failure.raw}});
  }
  for (Node& node : nodes) {
    if (node.claim.depth == Depth::symptom && node.claim.subject.name == package.module &&
        &node != cause) {
      node.adopter = cause;
    }
  }
}

Node* adopter_of(const Situation& situation, Node& effect, Nodes& nodes) {
  for (Node& cause : nodes) {
    if (!cause.is_refuted && &cause.root() != &effect &&
        explains(situation, {cause.claim, cause.severity()}, {effect.claim, effect.severity()})) {
      return &cause;
    }
  }
  return nullptr;
}

void adopt(const Situation& situation, Nodes& nodes) {
  // An adoption can make its cause an error, which then explains more.
  for (bool again = true; std::exchange(again, false);) {
    for (Node& effect : nodes) {
      if (effect.adopter != nullptr) continue;
      Node* cause = effect.adopter = adopter_of(situation, effect, nodes);
      if (cause == nullptr || effect.severity() != Severity::error ||
          cause->severity() == Severity::error)
        continue;
      cause->has_happened = again = true;
      cause->symptom = say("evidence.shows-as", {{"what", effect.claim.summary}});
    }
  }
}

// Its own package, those that it blocks, and those whose errors it adopted.
text::Strings stopped_by(const Situation& situation, Node& cause, Nodes& nodes) {
  text::Strings modules;
  for (Node& node : nodes) {
    if (&node.root() != &cause || node.is_refuted) continue;
    if (node.severity() == Severity::error) append(modules, node.claim.blocks);
    if (package_of(situation, node.claim) != nullptr) modules.push_back(node.claim.subject.name);
  }
  text::Strings names;
  for (const Examined& package : situation.packages) {
    if (has(modules, package.module)) names.push_back(package.name);
  }
  return names;
}

// A package whose base cannot be imported was not even tried, so it has no claim to adopt.
void stop_dependents(const Situation& situation, Causes& causes) {
  for (const Examined& base : situation.packages) {
    const auto stopper = std::ranges::find_if(causes, [&](const Cause& cause) {
      return cause.claim.subject.kind == Subject::Kind::package && has(cause.stops, base.name);
    });
    if (stopper == causes.end()) continue;
    for (const Examined& dependent : situation.packages) {
      if (dependent.falls_with(base)) add_once(stopper->stops, dependent.name);
    }
  }
}

}  // namespace

Causes weigh(const Situation& situation, Claims claims) {
  Nodes nodes = overrule(situation, std::move(claims));
  for (const Examined& package : situation.packages) confirm(package, nodes);
  adopt(situation, nodes);
  Causes causes;
  for (Node& node : nodes) {
    if (node.adopter != nullptr) continue;
    Cause& cause = causes.emplace_back(Cause{node.claim, node.severity()});
    if (cause.severity == Severity::error) cause.stops = stopped_by(situation, node, nodes);
    Words failure = node.failure;
    for (Node& other : nodes) {
      if (&other == &node || &other.root() != &node) continue;
      cause.adopted.push_back(other.claim);
      if (failure.empty() && other.claim.subject == node.claim.subject) failure = other.failure;
    }
    append(cause.claim.evidence, {node.symptom, failure});
  }
  stop_dependents(situation, causes);
  return causes;
}

}  // namespace gpuvet

#include <algorithm>
#include <ranges>

#include "core/base/symbols.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/builds/cuda_library_claims.h"
#include "diagnosis/rules/loading/load_claims.h"

namespace gpuvet::rules {
namespace {

bool involves(const Claim& claim, const Library& library) {
  return library.path && std::ranges::any_of(claim.evidence, [&](const Words& line) {
           return line.names(*library.path);
         });
}

// What goes wrong for the second because of a library that it takes from the first.
std::optional<Claim> harm_of(const Situation& situation, const OrderEffect& effect) {
  Claims claims = load_claims(situation, effect.second.on_import);
  if (!claims.empty()) return claims.front();
  claims = load_claims(situation, effect.second.on_gpu_use);
  add(claims, cuda_library_claims(situation, situation.examine(effect.second)));
  for (const Claim& claim : claims) {
    if (std::ranges::any_of(effect.taken, [&](const Library& one) { return involves(claim, one); }))
      return claim;
  }
  return std::nullopt;
}

bool works_reversed(const Situation& situation, const OrderEffect& effect) {
  return std::ranges::none_of(
      situation.facts.surroundings.order_effects, [&](const OrderEffect& other) {
        return other.first == effect.second.module && other.second.module == effect.first &&
               harm_of(situation, other);
      });
}

bool comes_before(const text::Strings& modules, const std::string& first,
                  const std::string& second) {
  return has(modules, second) &&
         std::ranges::find(modules, first) < std::ranges::find(modules, second);
}

Claim order_claim(const Situation& situation, const OrderEffect& effect, const Claim& harm) {
  const std::string& first = effect.first;
  const std::string& second = effect.second.module;
  const bool reversible = works_reversed(situation, effect);
  Claim claim{
      .code = Code::import_order,
      .summary = say("import-order.summary", {{"second", second}, {"first", first}}),
      .remedy = reversible ? say("import-order.fix", {{"second", second}, {"first", first}})
                           : say("import-order.fix-apart", {{"first", first}, {"second", second}})};
  for (const Library& library : effect.taken) {
    if (!library.path || library.other_copies.empty() ||
        (effect.taken.size() > 1 && !involves(harm, library)))
      continue;
    claim.evidence.push_back(
        say("import-order.found", {{"first", first}, {"file", *library.path}}));
    claim.evidence.push_back(
        say("import-order.not-used", {{"file", library.other_copies.front().path}}));
  }
  claim.evidence.push_back(say("import-order.effect", {{"harm", harm.summary}}));
  for (const LoadProblem& problem : effect.second.on_import.problems) {
    if (problem.library == harm.library || problem.library.empty()) {
      for (const auto& symbol : problem.symbols | std::views::take(2))
        claim.evidence.push_back(evidence::needed(readable_symbol(symbol)));
    }
  }
  claim.evidence.push_back(reversible ? say("import-order.reversed-works")
                                      : say("import-order.reversed-fails"));
  return claim;
}

}  // namespace

// A pair of frameworks that works in one order only. Where --import asks for the order that fails,
// that lies behind the errors of the second.
Claims import_order(const Situation& situation) {
  const text::Strings& imports = situation.facts.question.imports;
  Claims claims;
  for (const OrderEffect& effect : situation.facts.surroundings.order_effects) {
    const auto harm = harm_of(situation, effect);
    if (!harm) continue;
    if (imports.empty()) claims.push_back(order_claim(situation, effect, *harm));
    const Examined* second = situation.checked(effect.second.module);
    if (second == nullptr || !comes_before(imports, effect.first, second->module)) continue;
    if (second->run.used_gpu ||
        (second->run.imported() && !effect.second.on_import.problems.empty()))
      continue;
    claims.push_back(about(*second, Stage::import, order_claim(situation, effect, *harm)));
    claims.back().depth = Depth::process;
  }
  return claims;
}

}  // namespace gpuvet::rules

#include "probes/loader/linux_binding.h"

#include <algorithm>

#include "core/base/lists.h"

namespace gpuvet {
namespace {

constexpr std::size_t max_listed_symbols = 20;

const LoadedObject* dependency_named(const LoadedObject& object, std::string_view name) {
  for (const LoadedObject* need : object.needs) {
    if (has(need->names, name)) return need;
  }
  return nullptr;
}

template <class Serves>
std::vector<OtherCopy> copies_that_serve(const Host& host, const LoadedObject& chosen,
                                         Serves serves) {
  std::vector<OtherCopy> copies = chosen.library.other_copies;
  std::erase_if(copies, [&](const OtherCopy& copy) {
    const auto library = ElfLibrary::open(host, copy.path);
    return !library || !serves(library->symbols);
  });
  return copies;
}

LoadProblem blaming(const LoadedObject* culprit, LoadFault fault, const LoadedObject& object) {
  LoadProblem problem{.fault = fault, .chain = chain_to(&object)};
  if (culprit != nullptr) {
    problem.library = culprit->library.name;
    problem.path = culprit->path();
    problem.search = culprit->library.search;
  }
  return problem;
}

std::vector<LoadProblem> version_problems(const Host& host, const LoadedObject& object) {
  std::vector<LoadProblem> problems;
  for (const LoadedObject* library : object.needs) {
    text::Strings missing;
    for (const auto& [index, version] : object.elf.symbols.needed_versions()) {
      if (!version.weak && has(library->names, version.library) &&
          !library->elf.symbols.offers_version(version.name)) {
        missing.emplace_back(version.name);
      }
    }
    if (missing.empty()) continue;
    auto& problem = problems.emplace_back(blaming(library, LoadFault::missing_version, object));
    problem.other_copies = copies_that_serve(host, *library, [&](const ElfSymbols& symbols) {
      return std::ranges::all_of(missing, [&](auto& name) { return symbols.offers_version(name); });
    });
    problem.symbols = std::move(missing);
  }
  return problems;
}

std::vector<SymbolReference> unbound_references(const LoadedObject& object,
                                                const BindingRules& rules) {
  std::vector<SymbolReference> unbound = object.elf.symbols.references();
  // Any definition will do, and a few libraries hold most, so the last to serve is asked first.
  std::vector<const LoadedObject*> scope(rules.scope.begin(), rules.scope.end());
  std::erase_if(unbound, [&](const SymbolReference& reference) {
    const bool of_python = reference.name.starts_with("Py") || reference.name.starts_with("_Py");
    if (of_python && rules.assume_python) return true;
    const auto definer = std::ranges::find_if(scope, [&](const LoadedObject* candidate) {
      return candidate->elf.symbols.definition_of(reference).has_value();
    });
    if (definer == scope.end()) return false;
    std::rotate(scope.begin(), definer, std::next(definer));
    return true;
  });
  if (unbound.empty()) return unbound;
  // Relocations are many, so they are read only now. A symbol that none uses does no harm.
  const auto bound = object.elf.symbols.bound_at_load(rules.lazy);
  std::erase_if(unbound, [&](const auto& reference) { return !bound.contains(reference.index); });
  return unbound;
}

LoadProblem symbol_problem(const Host& host, const LoadedObject& object,
                           std::vector<SymbolReference> unbound) {
  const SymbolReference first = unbound.front();
  const auto defines_first = [&](const ElfSymbols& symbols) {
    return symbols.definition_of(first).has_value();
  };
  // A symbol with no version does not name its library; a losing copy that defines it does.
  const LoadedObject* culprit = dependency_named(object, first.library);
  for (const LoadedObject* need : object.needs) {
    if (culprit == nullptr && !copies_that_serve(host, *need, defines_first).empty())
      culprit = need;
  }
  LoadProblem problem = blaming(culprit, LoadFault::missing_symbol, object);
  if (culprit != nullptr) problem.other_copies = copies_that_serve(host, *culprit, defines_first);
  std::erase_if(unbound, [&](const auto& other) { return other.library != first.library; });
  unbound.resize(std::min(unbound.size(), max_listed_symbols));
  for (const auto& reference : unbound) problem.symbols.emplace_back(reference.name);
  return problem;
}

}  // namespace

text::Strings chain_to(const LoadedObject* object) {
  text::Strings chain;
  for (; object != nullptr; object = object->parent) chain.insert(chain.begin(), object->path());
  return chain;
}

std::vector<LoadProblem> binding_problems(const Host& host, const LoadedObject& object,
                                          const BindingRules& rules) {
  if (auto problems = version_problems(host, object); !problems.empty()) return problems;
  // Where a library is missing its symbols are too, which says nothing new.
  if (std::ranges::any_of(rules.scope, &LoadedObject::incomplete)) return {};
  auto unbound = unbound_references(object, rules);
  if (unbound.empty()) return {};
  return {symbol_problem(host, object, std::move(unbound))};
}

}  // namespace gpuvet

#include "probes/packages/process_model.h"

#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/machine/library_facts.h"
#include "probes/python/search_path.h"

namespace gpuvet {

void ProcessModel::record(LoadPrediction prediction) {
  for (Library& library : prediction.libraries) {
    const auto is_same = [&](const Library& other) {
      return other.name == library.name && other.path == library.path;
    };
    if (std::ranges::none_of(seen_, is_same)) {
      seen_.push_back(library);
      pending_.libraries.push_back(std::move(library));
    } else if (const auto known = std::ranges::find_if(pending_.libraries, is_same);
               known != pending_.libraries.end()) {
      known->other_copies = std::move(library.other_copies);
    }
  }
  for (LoadProblem& problem : prediction.problems) {
    const auto is_same = [&](const LoadProblem& other) {
      return other.fault == problem.fault && other.library == problem.library;
    };
    if (std::ranges::none_of(pending_.problems, is_same)) {
      pending_.problems.push_back(std::move(problem));
    }
  }
}

bool ProcessModel::load(const LoadRequest& request) {
  LoadPrediction prediction = loader_->load(request);
  const bool worked =
      prediction.problems.empty() && !(request.optional && prediction.libraries.empty());
  record(std::move(prediction));
  return worked;
}

bool ProcessModel::open_first_of(const text::Strings& names, const std::string& usual_name,
                                 const std::string& caller) {
  LoadRequest request{.kind = LoadRequest::Kind::native, .caller = caller, .optional = true};
  for (const auto& name : names) {
    request.target = name;
    if (load(request)) return true;
  }
  // A copy that is there and does not load says more than the names that are absent.
  request.optional = false;
  for (const auto& name : names) {
    request.target = name;
    LoadPrediction prediction = loader_->load(request);
    if (!prediction.libraries.empty() && prediction.libraries.front().path) {
      const bool worked = prediction.problems.empty();
      record(std::move(prediction));
      return worked;
    }
  }
  request.target = usual_name;
  return load(request);
}

std::string ProcessModel::import_extension(const std::string& folder, const std::string& name) {
  const Host& host = site_.host;
  const auto names = extension_file_names(*site_.python, name);
  for (const auto& file_name : names) {
    const std::string file = path::join(folder, file_name);
    if (!host.exists(file)) continue;
    load({.target = file});
    return file;
  }
  const auto listed = std::ranges::find_if(names, [&](const std::string& file_name) {
    return site_.ownership.listed_at(path::join(folder, file_name)).has_value();
  });
  LoadProblem problem{.library = listed != names.end() ? *listed : names.front()};
  for (const auto& other : host.matching(folder, name + ".cp")) {
    problem.other_copies.push_back({other, PassedOver::other_python});
  }
  std::string expected = path::join(folder, problem.library);
  problem.path = expected;
  record({.libraries = {{.name = problem.library, .search = {SearchStep::not_found}}},
          .problems = {problem}});
  return expected;
}

std::optional<Library> ProcessModel::loaded(std::string_view stem) const {
  std::optional<Library> found;
  for (const Library& library : seen_) {
    if (!library.path || library_stem(library.name) != stem) continue;
    // A copy with a hash in its name is some wheel's private one.
    if (!found || (text::contains(found->name, "-") && !text::contains(library.name, "-")))
      found = library;
  }
  if (found) identify(site_, *found);
  return found;
}

LoadPrediction ProcessModel::take() {
  attribute(site_, pending_);
  return std::exchange(pending_, {});
}

void inherit_faults(const LoadPrediction& earlier, LoadPrediction& later) {
  for (const LoadProblem& problem : earlier.problems) {
    if (problem.chain.empty() ||
        find_by(later.libraries, &Library::path, problem.chain.back()) == nullptr ||
        find_by(later.problems, &LoadProblem::library, problem.library) != nullptr)
      continue;
    later.problems.push_back(problem);
    const Library* missed = find_by(earlier.libraries, &Library::name, problem.library);
    if (missed != nullptr && find_by(later.libraries, &Library::name, missed->name) == nullptr) {
      later.libraries.push_back(*missed);
      later.libraries.back().needed_by = problem.chain.back();
    }
  }
}

}  // namespace gpuvet

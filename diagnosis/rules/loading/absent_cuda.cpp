#include "diagnosis/rules/loading/absent_cuda.h"

#include <algorithm>
#include <array>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/path.h"
#include "diagnosis/evidence.h"
#include "diagnosis/remedies/other_build.h"

namespace gpuvet {
namespace {

// "CUDA 12" or "cuDNN 8"; empty where the name says neither.
std::string release_of(const std::string& library) {
  if (const auto cuda = cuda_major_of(library)) return "CUDA " + std::to_string(*cuda);
  const auto version = version_in_file_name(library);
  return version && library_stem(library).starts_with("cudnn")
             ? "cuDNN " + std::to_string(version->major())
             : "";
}

struct Absence {
  text::Strings names;
  text::Strings copies;
  text::Strings wanted;  // Releases, of the libraries that have no copy.
  text::Strings present;
  std::optional<int> present_cuda;
  Lines other_releases;

  Absence(const Examined& package, const AbsentLibraries& absent) {
    for (const LoadProblem* problem : absent) {
      names.push_back(problem->library);
      if (const std::string copy = copy_at_hand(package, *problem); !copy.empty()) {
        copies.push_back(copy);
        continue;
      }
      if (release_of(problem->library).empty()) continue;
      add_once(wanted, release_of(problem->library));
      for (const auto& file : problem->other_names) {
        const std::string release = release_of(path::filename(file));
        if (has(present, release) || has(wanted, release)) continue;
        present.push_back(release);
        present_cuda = std::max(present_cuda, cuda_major_of(path::filename(file)));
        other_releases.push_back(evidence::found(file));
      }
    }
  }

  bool are_all_at_hand() const { return copies.size() == names.size(); }
};

Words summary_of(const Examined& package, const Absence& absence, std::optional<int> cuda) {
  constexpr std::size_t shown = 3;
  const text::Strings& all = absence.names;
  const Words libraries =
      all.size() <= shown + 1
          ? list_of(Joint::all, all)
          : say("library-not-found.and-more",
                {{"first", list_of(Joint::comma, text::Strings(all.begin(), all.begin() + shown))},
                 {"count", all.size() - shown}});
  const std::string& name = package.name;
  if (absence.are_all_at_hand())
    return say("library-not-found.summary-out-of-reach",
               {{"name", name}, {"libraries", libraries}});
  if (!absence.present.empty()) {
    return say("library-not-found.summary-other-cuda",
               {{"name", name},
                {"wanted", list_of(Joint::all, absence.wanted)},
                {"present", list_of(Joint::all, absence.present)},
                {"library", absence.names.front()}});
  }
  return cuda
             ? say("library-not-found.summary-cuda",
                   {{"name", name}, {"libraries", libraries}, {"cuda", *cuda}})
             : say("library-not-found.summary-several", {{"name", name}, {"libraries", libraries}});
}

// ONNX Runtime finds NVIDIA's wheels only where the program asks it to.
void advise_preload(const Examined& package, const Absence& absence, Claim& claim) {
  const Words preload = say("library-not-found.preload", {{"module", package.module}});
  const auto is_in_a_wheel = [](const std::string& file) { return text::contains(file, "nvidia"); };
  if (absence.are_all_at_hand() && std::ranges::all_of(absence.copies, is_in_a_wheel)) {
    claim.at_most = Severity::warning;
    claim.summary = say("library-not-found.summary-preload", {{"name", package.name}});
    claim.remedy = preload;
  } else if (!absence.are_all_at_hand()) {
    claim.remedy = claim.remedy.then(say("remedy.then", {{"step", preload}}));
  }
}

void describe_absence(const Examined& package, const AbsentLibraries& absent,
                      const Absence& absence, bool has_extra, Claim& all) {
  if (absent.size() > 1 || !absence.present.empty() || has_extra)
    all.summary = summary_of(package, absence, cuda_wanted_by(package, absent));
  if (absent.size() > 1)
    all.evidence.push_back(evidence::needed(list_of(Joint::comma, absence.names)));
  append(all.evidence, absence.other_releases);
}

void take_in_others(const Claims& claims, const Absence& absence, bool with_remedies, Claim& all) {
  for (const Claim& claim : claims) {
    if (claim.library == all.library || !has(absence.names, claim.library)) continue;
    append(all.predicts, claim.predicts);
    const auto& steps = claim.remedy.actions();
    if (with_remedies && !steps.empty() && !has(all.remedy.actions(), steps.front()))
      all.remedy = all.remedy.then(claim.remedy);
  }
}

}  // namespace

AbsentLibraries absent_cuda_in(const LoadPrediction& prediction) {
  AbsentLibraries absent;
  for (const LoadProblem& problem : prediction.problems) {
    if (problem.fault == LoadFault::not_found && !problem.deleted &&
        nvidia_product_of(problem.library))
      absent.push_back(&problem);
  }
  return absent;
}

Claims with_absent_cuda_as_one(const Situation& situation, const Examined& package,
                               const LoadPrediction& prediction, Claims claims) {
  AbsentLibraries absent = absent_cuda_in(prediction);
  std::erase_if(absent, [&](const LoadProblem* one) {
    return find_by(claims, &Claim::library, one->library) == nullptr;
  });
  if (absent.empty() || situation.python->kind == EnvironmentKind::bundle) return claims;
  const Absence absence(package, absent);
  Claim all = *find_by(claims, &Claim::library, absence.names.front());
  const Remedy extra = cuda_extra(situation, package);
  const Remedy supply = absence.are_all_at_hand() || extra.empty()
                            ? supply_cuda_libraries(situation, package, absent)
                            : extra;
  // A library's own advice knows of a new terminal, of conda's activation and of a requirement.
  const auto awaits_terminal = [](const LoadProblem* one) {
    return !one->other_copies.empty() &&
           has(std::array{PassedOver::stale_path, PassedOver::inactive_conda},
               one->other_copies.front().why);
  };
  if (std::ranges::all_of(absent, awaits_terminal)) return claims;
  const bool is_plain = absent.size() == 1 && (!absent[0]->other_copies.empty() ||
                                               !absent[0]->requirement.empty() || supply.empty());
  if (!is_plain || (!extra.empty() && !absence.are_all_at_hand())) {
    describe_absence(package, absent, absence, !extra.empty(), all);
    if (!supply.empty()) all.remedy = supply;
    if (const Remedy twin = build_for_cuda(situation, package, absence.present_cuda); !twin.empty())
      all.remedy = twin.or_else(all.remedy);
  }
  take_in_others(claims, absence, supply.empty(), all);
  if (package.has(Trait::preloads_wheels) && !extra.empty() && all.stage == Stage::gpu_use)
    advise_preload(package, absence, all);
  Claims merged;
  for (Claim& claim : claims) {
    if (claim.library == absence.names.front()) merged.push_back(all);
    if (!has(absence.names, claim.library)) merged.push_back(std::move(claim));
  }
  return merged;
}

}  // namespace gpuvet

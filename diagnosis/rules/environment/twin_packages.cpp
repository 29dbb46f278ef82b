
#include "diagnosis/remedies/installer.h"
#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

std::string label_of(const Package& package) {
  return package.name + " " + package.version + (package.installer == "conda" ? " (conda)" : "");
}

Claim claim_on(const Situation& situation, const Twins& twins) {
  const Package& first = twins.packages[0];
  const Package& second = twins.packages[1];
  // conda's is the one that the rest of the environment was solved for; else keep the GPU build,
  // or the one for the newer CUDA.
  const bool keep_second = second.installer == "conda" || second.name.ends_with("-gpu") ||
                           (!first.name.ends_with("-gpu") && second.name >= first.name);
  const Package& kept = keep_second ? second : first;
  const Installer installer(situation);
  Claim claim{.code = Code::twin_packages,
              .summary = say("twin-packages.summary",
                             {{"first", label_of(first)}, {"second", label_of(second)}}),
              .evidence = {say("twin-packages.both", {{"file", twins.file}}),
                           twins.on_disk.empty()
                               ? Words()
                               : say("twin-packages.on-disk", {{"package", twins.on_disk}})},
              .remedy = installer.uninstall((keep_second ? first : second).name)
                            .introduced_by(say("twin-packages.fix", {{"kept", label_of(kept)}}))
                            .then(installer.reinstall(kept))};
  // A CPU twin that was installed last leaves a CPU build under the GPU package's name.
  for (const Examined& package : situation.packages) {
    if (package.location.empty() || package.build != Build::cpu ||
        find_by(twins.packages, &Package::name, package.package) == nullptr)
      continue;
    claim.depth = Depth::installation;
    return about(package, Stage::none, std::move(claim));
  }
  return claim;
}

}  // namespace

// Two packages that install the same files.
Claims twin_packages(const Situation& situation) {
  Claims claims;
  for (const Twins& twins : situation.facts.surroundings.twins) {
    if (twins.packages.size() == 2) claims.push_back(claim_on(situation, twins));
  }
  return claims;
}

}  // namespace gpuvet::rules

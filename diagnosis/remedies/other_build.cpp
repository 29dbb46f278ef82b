#include "diagnosis/remedies/other_build.h"

#include <algorithm>
#include <array>

#include "catalog/tables/gpus.h"
#include "core/facts/architecture.h"
#include "diagnosis/remedies/build_commands.h"
#include "diagnosis/remedies/driver_update.h"
#include "diagnosis/remedies/installer.h"

namespace gpuvet {
namespace {

bool runs_on(const KnownBuild& build, const Gpu& gpu) {
  return std::ranges::any_of(build.cubins, [&](const std::string& cubin) {
    return Architecture::parse(cubin)->cubin_runs_on(gpu.compute_capability);
  });
}

// The conda channel whose builds go with this environment, where conda installed the framework.
std::optional<BuildOrigin> conda_origin(const Situation& situation, const Examined& framework) {
  if (!framework.has(Trait::conda_builds) || framework.installer != "conda") return std::nullopt;
  const Package* package = package_named(situation, framework.traits->conda_package);
  return package != nullptr && text::contains(package->channel, "conda-forge")
             ? BuildOrigin::conda_forge
             : BuildOrigin::pytorch;
}

// Of each row, the installed version or else the last.
std::vector<KnownBuild> builds_for(const Situation& situation, const Examined& framework) {
  const Version python = situation.python->version.major_minor();
  const auto current = Version::parse(framework.version);
  std::vector<KnownBuild> builds;
  for (const BuildRow& row : build_rows(framework.module, situation.os())) {
    if (python < row.oldest_python || python > row.newest_python) continue;
    const auto same =
        std::ranges::find_if(row.versions, [&](const Version& one) { return one == current; });
    const Version& version = same != row.versions.end() ? *same : row.versions.back();
    for (const BuildOrigin origin : row.origins) {
      KnownBuild build{version, row.cuda, row.cubins, origin};
      const bool is_installed = version == current && build.cuda == framework.cuda_version &&
                                build.is_conda() == (framework.installer == "conda");
      if (!is_installed && (!build.is_conda() || origin == conda_origin(situation, framework))) {
        builds.push_back(std::move(build));
      }
    }
  }
  return builds;
}

bool driver_runs(const Driver& driver, const Version& cuda) {
  const auto newest = driver_cuda(driver);
  return !newest || (cuda.major() < 11 ? *newest >= cuda : newest->major() >= cuda.major());
}

// Lower is better: the driver stays, then the version, then the installer.
std::array<long long, 8> rank_of(const KnownBuild& build, const Driver& driver,
                                 const Framework& framework, const std::vector<Gpu>& gpus) {
  const auto series = [](const Version& one) { return one.major() * 100LL + one.minor(); };
  const Version current = Version::parse(framework.version).value_or(Version{99});
  const auto step = series(build.version) - series(current);
  // A driver that is not known is more likely to run CUDA 12 than anything later.
  const Version newest =
      driver_cuda(driver).value_or(driver_release(driver) ? Version{99} : Version{12, 9});
  const auto served =
      std::ranges::count_if(gpus, [&](const Gpu& gpu) { return runs_on(build, gpu); });
  const bool is_downgrade = step < 0;
  const bool is_past_driver = build.cuda > newest;
  return {-served,
          !driver_runs(driver, build.cuda),
          build.version != current,
          framework.installer == "conda" && !build.is_conda(),
          is_downgrade,
          std::abs(step),
          is_past_driver,
          std::abs(series(build.cuda) - series(newest))};
}

std::optional<KnownBuild> nearest_build(const Situation& situation, const Examined& framework) {
  const auto gpus = gpus_in_question(situation.machine);
  const auto builds = builds_for(situation, framework);
  const auto best = std::ranges::min_element(builds, {}, [&](const KnownBuild& build) {
    return rank_of(build, situation.machine.driver, framework, gpus);
  });
  if (best == builds.end()) return std::nullopt;
  const auto is_served = [&](const Gpu& gpu) { return runs_on(*best, gpu); };
  if (!gpus.empty() && std::ranges::none_of(gpus, is_served)) return std::nullopt;
  return *best;
}

Words installing(const Framework& framework, const KnownBuild& build) {
  return say("other-build.install",
             {{"name", framework.name}, {"version", build.version}, {"cuda", build.cuda}});
}

bool is_newer_than_table(const Situation& situation, const Framework& framework) {
  const auto current = Version::parse(framework.version);
  return current &&
         std::ranges::none_of(build_rows(framework.module, situation.os()),
                              [&](const BuildRow& row) { return row.versions.back() >= current; });
}

Words chooser_advice(const Machine& machine, const Examined& framework) {
  const auto gpus = gpus_in_question(machine);
  const auto generation =
      gpus.empty() ? std::nullopt : generation_of(gpus.front().compute_capability);
  auto newest = driver_cuda(machine.driver);
  if (generation && generation->last_cuda && (!newest || generation->last_cuda < newest)) {
    newest = generation->last_cuda;
  }
  Words limits;
  if (generation && !generation->last_cuda)
    limits = say("other-build.from", {{"cuda", generation->first_cuda}});
  if (newest && (!generation || newest >= generation->first_cuda)) {
    const Words upper = say("other-build.up-to", {{"cuda", newest->major()}});
    limits =
        limits.empty() ? upper : say("other-build.between", {{"lower", limits}, {"upper", upper}});
  }
  const std::string& page = framework.traits->chooser;
  if (limits.empty()) return say("other-build.choose", {{"name", framework.name}, {"page", page}});
  return say("other-build.choose-within",
             {{"name", framework.name}, {"limits", limits}, {"page", page}});
}

std::string for_cuda(const std::string& pattern, int major) {
  return text::replace_all(pattern, "CUDA", std::to_string(major));
}

}  // namespace

Remedy build_for_this_driver(const Situation& situation, const Examined& framework) {
  const auto build = nearest_build(situation, framework);
  if (!build || !driver_runs(situation.machine.driver, build->cuda)) return {};
  return commands_for(situation, framework, *build).introduced_by(installing(framework, *build));
}

Remedy other_build(const Situation& situation, const Examined& framework) {
  const Machine& machine = situation.machine;
  if (framework.traits->chooser.empty()) {
    return say("other-build.any", {{"name", framework.name}});
  }
  const auto build = nearest_build(situation, framework);
  if (!build) return chooser_advice(machine, framework);
  Words install = installing(framework, *build);
  Remedy steps;
  const auto floor = driver_needed_for(machine, build->cuda);
  if (floor && !driver_runs(machine.driver, build->cuda)) {
    steps = update_driver_to(*floor);
    install = say("remedy.then", {{"step", install}});
  }
  steps = steps.then(commands_for(situation, framework, *build).introduced_by(install));
  if (!is_newer_than_table(situation, framework)) return steps;
  return Remedy(chooser_advice(machine, framework))
      .or_else(
          steps.introduced_by(say("other-build.past-table", {{"step", steps.actions().front().text},
                                                             {"version", framework.version}})));
}

Remedy gpu_build(const Situation& situation, const Examined& framework) {
  const PackageTraits& traits = *framework.traits;
  if (traits.gpu_source_since) {
    const bool keeps_version = Version::parse(framework.version) >= traits.gpu_source_since;
    return Remedy(say("other-build.compile-with-cuda"))
        .then(Installer(situation).compile(traits, keeps_version ? "==" + framework.version : "",
                                           false));
  }
  if (traits.gpu_package.empty()) return other_build(situation, framework);
  if (situation.os() == Os::windows && traits.no_windows_gpu_since == Version{0}) {
    return say("other-build.use-wsl", {{"name", framework.name}});
  }
  const Installer installer(situation);
  if (framework.installer == "conda")
    return installer.install({traits.conda_package + "=*=*cuda*"}, "conda");
  const bool runs_13 = situation.machine.driver.cuda.answer.cuda_version >= Version{13};
  const Remedy install = installer.install({for_cuda(traits.gpu_package, runs_13 ? 13 : 12)});
  return framework.has(Trait::gpu_plug_in) ? install
                                           : installer.uninstall(framework.package).then(install);
}

Remedy build_for_cuda(const Situation& situation, const Examined& framework,
                      std::optional<int> cuda) {
  const std::string& pattern = framework.traits->cuda_package;
  if (pattern.empty() || cuda < 11 || framework.installer == "conda") return {};
  const Installer installer(situation);
  return installer.uninstall(framework.package).then(installer.install({for_cuda(pattern, *cuda)}));
}

Remedy cuda_extra(const Situation& situation, const Examined& framework) {
  const PackageTraits& traits = *framework.traits;
  if (traits.cuda_extra.empty() || framework.installer == "conda" || !framework.cuda_version ||
      Version::parse(framework.version).value_or(Version{}) < traits.cuda_extra_since) {
    return {};
  }
  return Installer(situation).install(
      {framework.package + "[" + for_cuda(traits.cuda_extra, framework.cuda_version->major()) +
       "]==" + framework.version});
}

}  // namespace gpuvet

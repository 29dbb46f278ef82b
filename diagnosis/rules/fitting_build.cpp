#include "diagnosis/rules/fitting_build.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "catalog/tables/gpus.h"
#include "catalog/tables/nvidia_libraries.h"
#include "catalog/tables/torch_releases.h"
#include "core/base/lists.h"
#include "core/base/table.h"
#include "core/facts/architecture.h"
#include "diagnosis/rules/old_driver.h"
#include "embedded/gpu_builds.h"

namespace gpuvet {
namespace {

struct KnownBuild {
  Version version;
  Version cuda;
  text::Strings cubins;
  std::string origin;

  bool is_conda() const { return origin == "pytorch" || origin == "conda-forge"; }
  std::string tag() const { return build_tag(cuda); }
  bool runs_on(const Gpu& gpu) const {
    return std::ranges::any_of(cubins, [&](const std::string& cubin) {
      return Architecture::parse(cubin)->cubin_runs_on(gpu.compute_capability);
    });
  }
};

const Package* package_named(const RuleContext& context, std::string_view name) {
  const Package* found = nullptr;
  for (const Package& package : context.python->packages) {
    if (package.name == name && (found == nullptr || package.installer == "conda")) {
      found = &package;
    }
  }
  return found;
}

// The conda channel whose builds go with this environment; empty unless conda installed PyTorch.
std::string conda_origin(const RuleContext& context, const Framework& framework) {
  if (framework.module != "torch" || framework.installer != "conda") return "";
  const Package* package = package_named(context, "pytorch");
  return package != nullptr && text::contains(package->channel, "conda-forge") ? "conda-forge"
                                                                               : "pytorch";
}

// Of each row, the installed version or else the last.
std::vector<KnownBuild> builds_for(const RuleContext& context, const Framework& framework) {
  const Version python = context.python->version.major_minor();
  const auto current = Version::parse(framework.version);
  std::vector<KnownBuild> builds;
  for (const auto& row : table_rows(embedded::gpu_builds)) {
    const auto pythons = text::words(row.at(3));
    if (row.at(0) != framework.module || !text::contains(row.at(5), name_of(context.os())) ||
        python < Version::parse(pythons.at(0)) || python > Version::parse(pythons.at(1))) {
      continue;
    }
    Version version;
    for (const auto& word : text::words(row.at(1))) {
      if (version != current) version = *Version::parse(word);
    }
    for (const auto& origin : text::words(row.at(6))) {
      KnownBuild build{version, *Version::parse(row.at(2)), text::words(row.at(4)), origin};
      const bool is_installed = version == current && build.cuda == framework.cuda_version &&
                                build.is_conda() == (framework.installer == "conda");
      if (!is_installed && (!build.is_conda() || origin == conda_origin(context, framework))) {
        builds.push_back(std::move(build));
      }
    }
  }
  return builds;
}

bool driver_runs(const Driver& driver, const Version& cuda) {
  const auto has = driver_cuda(driver);
  return !has || (cuda.major() < 11 ? *has >= cuda : has->major() >= cuda.major());
}

// Lower is better: the driver stays, then the version, then the installer.
auto rank_of(const KnownBuild& build, const RuleContext& context, const Framework& framework,
             const std::vector<Gpu>& gpus) {
  const Driver& driver = context.machine.driver;
  const auto series = [](const Version& one) { return one.major() * 100LL + one.minor(); };
  const Version current = Version::parse(framework.version).value_or(Version{99});
  const auto step = series(build.version) - series(current);
  // A driver that is not known is more likely to run CUDA 12 than anything later.
  const Version has =
      driver_cuda(driver).value_or(driver_release(driver) ? Version{99} : Version{12, 9});
  const auto served =
      std::ranges::count_if(gpus, [&](const Gpu& gpu) { return build.runs_on(gpu); });
  const bool is_downgrade = step < 0;
  const bool is_past_driver = build.cuda > has;
  return std::tuple(-served, !driver_runs(driver, build.cuda), build.version != current,
                    framework.installer == "conda" && !build.is_conda(), is_downgrade,
                    std::abs(step), is_past_driver, std::abs(series(build.cuda) - series(has)));
}

// torchvision and torchaudio work with one build of PyTorch only.
std::vector<std::pair<std::string, std::string>> torch_family(const RuleContext& context,
                                                              const KnownBuild& build) {
  std::vector<std::pair<std::string, std::string>> family{
      {build.is_conda() ? "pytorch" : "torch", build.version.str()}};
  if (const auto release = torch_release(build.version)) {
    for (const auto& companion : {std::pair("torchvision", release->torchvision),
                                  std::pair("torchaudio", release->torchaudio)}) {
      if (package_named(context, companion.first) != nullptr) family.emplace_back(companion);
    }
  }
  return family;
}

text::Strings conda_packages_among(const RuleContext& context, text::Strings names) {
  std::erase_if(names, [&](const std::string& name) {
    const Package* package = package_named(context, name);
    return package == nullptr || package->installer != "conda";
  });
  return names;
}

text::Strings torch_from_index(const RuleContext& context, const Framework& framework,
                               const KnownBuild& build) {
  text::Strings lines;
  auto from_conda =
      conda_packages_among(context, {"pytorch", "libtorch", "torchvision", "torchaudio"});
  if (framework.installer == "conda" && !from_conda.empty()) {
    if (package_named(context, "pip") == nullptr)
      lines.push_back(context.commands().install({"pip"}, "conda"));
    // Without --force it also prunes what only PyTorch asked for, which may be Python itself.
    from_conda.insert(from_conda.begin(), "--force");
    lines.push_back(context.commands().conda("remove", from_conda));
  }
  text::Strings arguments;
  const bool with_uv = framework.installer == "uv" || context.python->kind == EnvironmentKind::uv;
  if (build.origin == "pypi") {
    // These have no tag, so pip would take any installed build of the release for them.
    for (const auto& [name, version] : torch_family(context, build)) {
      const Package* installed = package_named(context, name);
      if (installed != nullptr && installed->installer != "conda")
        lines.push_back(context.commands().uninstall(name));
      arguments.push_back(fmt::format("{}=={}", name, version));
    }
    lines.push_back(context.commands().install(arguments, with_uv ? "uv" : ""));
    return lines;
  }
  // With the build's tag in the version, pip replaces another build of the same release.
  for (const auto& [name, version] : torch_family(context, build)) {
    const bool is_tagged = name != "torchaudio" || Version::parse(version) >= Version{0, 10};
    arguments.push_back(fmt::format("{}=={}{}", name, version, is_tagged ? "+" + build.tag() : ""));
  }
  append(arguments, {"--extra-index-url", pytorch_index(build.tag())});
  // uv otherwise takes a package only from the first index that has any version of it.
  if (with_uv) append(arguments, {"--index-strategy", "unsafe-best-match"});
  lines.push_back(context.commands().install(arguments, with_uv ? "uv" : ""));
  return lines;
}

text::Strings torch_from_conda(const RuleContext& context, const KnownBuild& build) {
  text::Strings lines;
  // These hold PyTorch to its CPU build.
  auto holders = conda_packages_among(context, {"cpuonly", "pytorch-cpu"});
  if (!holders.empty()) {
    holders.insert(holders.begin(), "--force");
    lines.push_back(context.commands().conda("remove", holders));
  }
  const bool from_forge = build.origin == "conda-forge";
  const bool has_own_cuda_package = build.version >= Version{1, 13};
  text::Strings arguments{"-c", build.origin};
  if (!from_forge) append(arguments, {"-c", has_own_cuda_package ? "nvidia" : "conda-forge"});
  for (const auto& [name, version] : torch_family(context, build)) {
    if (name == "pytorch") {
      const std::string cuda = from_forge ? build.tag().substr(2) : build.cuda.str();
      arguments.push_back(fmt::format("pytorch={}=*cuda{}*", version, cuda));
    } else {
      // conda-forge builds these on a schedule of its own, and its solver keeps them in step.
      arguments.push_back(from_forge ? name : fmt::format("{}={}", name, version));
    }
  }
  if (!from_forge) {
    arguments.push_back((has_own_cuda_package ? "pytorch-cuda=" : "cudatoolkit=") +
                        build.cuda.str());
  }
  lines.push_back(context.commands().conda("install", arguments));
  return lines;
}

// Paddle's CPU and GPU packages write the same files, and its builds share one version.
text::Strings paddle_commands(const RuleContext& context, const Framework& framework,
                              const KnownBuild& build) {
  text::Strings lines;
  for (const char* twin : {"paddlepaddle", "paddlepaddle-gpu"}) {
    if (package_named(context, twin) != nullptr)
      lines.push_back(context.commands().uninstall(twin));
  }
  text::Strings arguments{"paddlepaddle-gpu==" + build.version.str()};
  if (build.origin == "index") {
    append(arguments,
           {"-i", "https://www.paddlepaddle.org.cn/packages/stable/" + build.tag() + "/"});
  }
  lines.push_back(context.commands().install(arguments, framework.installer == "uv" ? "uv" : ""));
  if (build.origin == "pypi") {
    lines.emplace_back("that build needs CUDA 11 and cuDNN 8 on the library search path");
  }
  return lines;
}

bool is_newer_than_table(const RuleContext& context, const Framework& framework) {
  const auto current = Version::parse(framework.version);
  return current && std::ranges::none_of(table_rows(embedded::gpu_builds), [&](const auto& row) {
           return row.at(0) == framework.module &&
                  text::contains(row.at(5), name_of(context.os())) &&
                  Version::parse(text::words(row.at(1)).back()) >= current;
         });
}

std::string chooser_advice(const RuleContext& context, const Framework& framework) {
  text::Strings limits;
  const auto gpus = gpus_in_question(context.machine);
  const auto generation =
      gpus.empty() ? std::nullopt : generation_of(gpus.front().compute_capability);
  if (generation && !generation->last_cuda) {
    limits.push_back(generation->first_cuda.str() + " or newer");
  }
  auto newest = driver_cuda(context.machine.driver);
  if (generation && generation->last_cuda && (!newest || generation->last_cuda < newest)) {
    newest = generation->last_cuda;
  }
  if (newest && (!generation || newest >= generation->first_cuda)) {
    limits.push_back(fmt::format("{}.x or older", newest->major()));
  }
  return fmt::format("choose a {} build for CUDA{}{} at {}", framework.name,
                     limits.empty() ? "" : " ", text::join(limits, ", and "),
                     framework.module == "paddle"
                         ? "https://www.paddlepaddle.org.cn/en/install/quick"
                         : "https://pytorch.org/get-started/locally/");
}

}  // namespace

std::optional<FittingBuild> fitting_build(const RuleContext& context, const Framework& framework) {
  if (context.python == nullptr) return std::nullopt;
  const auto gpus = gpus_in_question(context.machine);
  const auto builds = builds_for(context, framework);
  const auto best = std::ranges::min_element(builds, {}, [&](const KnownBuild& build) {
    return rank_of(build, context, framework, gpus);
  });
  if (best == builds.end()) return std::nullopt;
  if (!gpus.empty() && std::ranges::none_of(gpus, [&](const Gpu& g) { return best->runs_on(g); })) {
    return std::nullopt;
  }
  text::Strings lines;
  if (framework.module == "paddle") {
    lines = paddle_commands(context, framework, *best);
  } else {
    lines = best->is_conda() ? torch_from_conda(context, *best)
                             : torch_from_index(context, framework, *best);
  }
  return FittingBuild{
      fmt::format("{} {} for CUDA {}", framework.name, best->version.str(), best->cuda.str()),
      text::join(lines, "\n"), best->cuda, driver_runs(context.machine.driver, best->cuda)};
}

std::string other_build_fix(const RuleContext& context, const Framework& framework) {
  if (framework.module != "torch" && framework.module != "paddle") {
    return fmt::format("install a CUDA build of {} that suits this GPU and driver", framework.name);
  }
  const auto build = fitting_build(context, framework);
  if (!build) return chooser_advice(context, framework);
  std::string fix = "install " + build->description;
  const auto floor = driver_needed_for(context.machine, build->cuda);
  if (floor && !build->fits_driver) {
    fix = update_driver_to(*floor) + ", then " + fix;
  }
  if (is_newer_than_table(context, framework)) {
    fix = fmt::format("{}\nor, as gpuvet knows no builds of {}, {}",
                      chooser_advice(context, framework), framework.version, fix);
  }
  return fix + ":\n" + build->commands;
}

}  // namespace gpuvet

#include "diagnosis/rules/extension_fit.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "catalog/tables/torch_releases.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "diagnosis/rules/windows_loading.h"
#include "platform/compiler.h"
#include "probes/packages/extensions/torch_extensions.h"
#include "probes/python/packages.h"

namespace gpuvet {
namespace {

using Misfit = std::optional<Finding>;

struct ExtensionCase {
  const RuleContext& context;
  const Framework& extension;
  const TorchFit& fit;

  Version torch() const { return Version::parse(fit.installed).value_or(Version{}); }
  const Step* failure() const { return extension.run.failed_step(); }
  bool failure_says(std::string_view words) const {
    return failure() != nullptr && text::contains(failure()->detail, words);
  }
  std::string label() const {
    return std::string(text::trim(extension.name + " " + extension.version));
  }
  // A real import that works outranks the model.
  template <class Matches>
  const LoadProblem* problem(Matches matches) const {
    const auto& problems = extension.on_import.problems;
    const auto found = std::ranges::find_if(problems, matches);
    return found == problems.end() || extension.run.imported() ? nullptr : &*found;
  }
};

bool is_of_torch(const std::string& symbol) {
  const std::string readable = demangled(symbol);
  const auto owner = std::string_view(readable).substr(0, readable.find('('));
  for (const std::string_view name : {"c10", "at", "torch", "caffe2"}) {
    if (owner.starts_with(fmt::format("{}::", name)) ||
        text::contains(owner, fmt::format(" {}::", name)) ||
        text::contains(symbol, fmt::format("@{}@@", name))) {
      return true;
    }
  }
  return symbol.starts_with("aoti_torch_") || symbol.starts_with("torch_") ||
         symbol.starts_with("THP");
}

bool is_torch_library(const std::string& name) {
  const std::string stem = text::lower(name.starts_with("lib") ? name.substr(3) : name);
  return stem.starts_with("c10") || stem.starts_with("torch_c") || stem.starts_with("torch_python");
}

StringAbi abi_of(const text::Strings& symbols) {
  for (const auto& symbol : symbols) {
    const std::string readable = demangled(symbol);
    if (text::contains(readable, "cxx11")) return StringAbi::cxx11;
    if (text::contains(readable, "std::string") || text::contains(readable, "std::basic_string<")) {
      return StringAbi::pre_cxx11;
    }
  }
  return StringAbi::unknown;
}

std::string abi_setting(StringAbi abi) {
  return abi == StringAbi::cxx11 ? "_GLIBCXX_USE_CXX11_ABI=1" : "_GLIBCXX_USE_CXX11_ABI=0";
}

std::string conda_fix(const ExtensionCase& at, const Package& torch, const std::string& package) {
  const char* build =
      at.fit.installed_cuda && at.fit.has_operators && at.extension.build == Build::cpu
          ? "=*=*cuda*"
          : "";
  return at.context.commands().install(
      {package + build, fmt::format("{}={}={}", torch.name, torch.version, torch.build)}, "conda");
}

std::string pytorch_index_fix(const ExtensionCase& at, const std::string& package) {
  text::Strings words{package, "torch==" + at.fit.installed};
  if (const auto release = torch_release(at.torch())) {
    words = {
        "--force-reinstall", "--no-deps",
        package + "==" + (package == "torchvision" ? release->torchvision : release->torchaudio)};
  } else {
    words.insert(words.begin(), "--upgrade");
  }
  append(words, {"--index-url", pytorch_index(build_tag(at.fit.installed_cuda))});
  return at.context.commands().install(words);
}

// The build of the extension that fits the installed PyTorch.
std::string fitting_extension(const ExtensionCase& at) {
  const InstallCommands commands = at.context.commands();
  const TorchExtension* row = torch_extension(at.extension.module);
  const Package* conda_torch = find_by(at.context.python->packages, &Package::name, "pytorch");
  const bool from_conda = at.extension.installer == "conda";
  if (from_conda && conda_torch != nullptr)
    return conda_fix(at, *conda_torch, at.extension.package);
  std::string package = row != nullptr ? row->package : at.extension.package;
  if (package.empty()) return fmt::format("compile {} again, with this PyTorch", at.extension.name);
  // pip cannot take conda's files away.
  const std::string first = from_conda ? commands.uninstall(at.extension.package) + "\n" : "";
  const std::string builds = row != nullptr ? row->builds : "source";
  if (builds == "pytorch" && conda_torch != nullptr) {
    return commands.uninstall(at.extension.package) + "\n" + conda_fix(at, *conda_torch, package);
  }
  if (builds == "pytorch") return first + pytorch_index_fix(at, package);
  if (builds == "pin") {
    return first + commands.uninstall(package) + "\n" +
           commands.install({package, "torch==" + at.torch().str()});
  }
  if (builds == "pyg" && conda_torch == nullptr) {
    return first + commands.install({"--force-reinstall", "--no-deps", "--no-index", package, "-f",
                                     fmt::format("https://data.pyg.org/whl/torch-{}.0+{}.html",
                                                 at.torch().major_minor().str(),
                                                 build_tag(at.fit.installed_cuda))});
  }
  return first + commands.compile(package);
}

Finding misfit(const ExtensionCase& at, Finding finding) {
  finding.evidence.push_back(fmt::format(
      "installed: PyTorch {}, {}", at.fit.installed,
      at.fit.installed_cuda ? "for CUDA " + at.fit.installed_cuda->str() : "a CPU build"));
  if (at.failure() != nullptr) confirm(finding, *at.failure());
  finding.fix = fitting_extension(at) + finding.fix;
  return finding;
}

text::Strings symbol_evidence(const LoadProblem& problem) {
  constexpr std::size_t shown = 2;
  text::Strings lines{"found: " + problem.chain.back()};
  for (const auto& symbol : problem.symbols) {
    if (lines.size() <= shown && is_of_torch(symbol)) {
      lines.push_back("needed: " + undecorated(demangled(symbol)));
    }
  }
  return lines;
}

bool is_for_other_release(const ExtensionCase& at) {
  const auto& built_for = at.fit.built_for;
  return built_for && (at.fit.or_newer || built_for->major_minor() != at.torch().major_minor());
}

Finding other_torch(const ExtensionCase& at, text::Strings evidence) {
  std::string release = "another PyTorch";
  std::string otherwise;
  if (is_for_other_release(at)) {
    release = "PyTorch " + at.fit.built_for->str() + (at.fit.or_newer ? " or newer" : "");
    evidence.push_back(fmt::format("built for: {}, by {}", release, at.fit.stated_by));
    otherwise = "\nor keep it, and install " + release;
  }
  return misfit(at, {.id = "extension-other-torch",
                     .summary = fmt::format("{} was built for {}, not for {}", at.label(), release,
                                            at.fit.installed),
                     .evidence = std::move(evidence),
                     .fix = otherwise});
}

Misfit lacks_torch_symbols(const ExtensionCase& at) {
  const LoadProblem* problem = at.problem([](const LoadProblem& one) {
    return one.fault == LoadFault::missing_symbol && !one.chain.empty() &&
           one.other_copies.empty() && std::ranges::any_of(one.symbols, is_of_torch);
  });
  if (problem == nullptr) return std::nullopt;
  text::Strings evidence = symbol_evidence(*problem);
  const StringAbi abi = abi_of(problem->symbols);
  const StringAbi wanted = at.fit.installed_abi;
  if (abi == StringAbi::unknown || wanted == StringAbi::unknown || abi == wanted) {
    return other_torch(at, evidence);
  }
  evidence.push_back(
      fmt::format("string ABI: {}, and PyTorch has {}", abi_setting(abi), abi_setting(wanted)));
  if (is_for_other_release(at)) return other_torch(at, evidence);
  return misfit(
      at, {.id = "extension-other-abi",
           .summary = fmt::format("{} was built with the other C++ string ABI than this PyTorch",
                                  at.label()),
           .evidence = evidence,
           .fix = fmt::format("\nof ready-made wheels, one marked cxx11abi{} fits",
                              wanted == StringAbi::cxx11 ? "TRUE" : "FALSE")});
}

// Libraries that this PyTorch has not loaded: those of another CUDA, or of another release's
// layout.
const LoadProblem* absent_library(const ExtensionCase& at) {
  return at.problem([](const LoadProblem& one) {
    return one.fault == LoadFault::not_found && !one.deleted && !one.chain.empty() &&
           (is_torch_library(one.library) || nvidia_product_of(one.library));
  });
}

Misfit other_cuda(const ExtensionCase& at) {
  const auto& own = at.extension.cuda_version;
  const auto& wanted = at.fit.installed_cuda;
  const LoadProblem* absent = absent_library(at);
  const bool majors_differ = own && wanted && own->major() != wanted->major();
  const bool refuses = at.failure_says("compiled with different CUDA") ||
                       (majors_differ && at.fit.checks_cuda && !at.extension.run.imported());
  const bool lacks_cuda =
      absent != nullptr && at.extension.build == Build::cuda && (majors_differ || !wanted);
  if (!refuses && !lacks_cuda) return std::nullopt;
  const std::string built_for = own ? "CUDA " + own->str() : wanted ? "another CUDA" : "CUDA";
  Finding finding{
      .id = "extension-other-cuda",
      .summary = fmt::format("{} was built for {}, and PyTorch for {}", at.label(), built_for,
                             wanted ? "CUDA " + wanted->str() : "the CPU only"),
      .evidence = {"found: " + (absent != nullptr ? absent->chain.back() : at.extension.location)}};
  if (absent != nullptr) finding.evidence.push_back("needed: " + absent->library);
  finding = misfit(at, std::move(finding));
  const std::string& module = at.extension.module;
  const bool has_no_cpu_build =
      module.ends_with("_attn") || module == "mamba_ssm" || module == "causal_conv1d";
  if (!wanted && (at.context.gpu_expected || has_no_cpu_build)) {
    finding.fix = fmt::format("install a build of PyTorch {} for {}, or remove {}",
                              at.torch().str(), built_for, at.extension.name);
  }
  return finding;
}

// DeepSpeed loads an op when it is first used, and only on the kind of device that it is for.
Misfit other_ops(const ExtensionCase& at) {
  const Framework& deepspeed = at.extension;
  if (deepspeed.prebuilt_ops.empty()) return std::nullopt;
  const bool on_gpu = at.context.gpu_expected && at.fit.installed_cuda;
  if (on_gpu != (deepspeed.build == Build::cuda) && !at.failure_says("version mismatch"))
    return std::nullopt;
  const std::string ops = "ops: " + text::join(deepspeed.prebuilt_ops, ", ");
  if (is_for_other_release(at)) return other_torch(at, {ops});
  const auto& own = deepspeed.cuda_version;
  const auto& wanted = at.fit.installed_cuda;
  if (!own || !wanted || own->major_minor() == wanted->major_minor()) return std::nullopt;
  if (own->major() == wanted->major() && !at.failure_says("version mismatch")) return std::nullopt;
  return misfit(at,
                {.id = "extension-other-cuda",
                 .summary = fmt::format("{}'s ops were built for CUDA {}, and PyTorch for CUDA {}",
                                        at.label(), own->str(), wanted->str()),
                 .evidence = {ops}});
}

// Every symbol is there, but PyTorch keeps its C++ interface only within a minor release.
Misfit stated_for_other_torch(const ExtensionCase& at) {
  if (!at.extension.prebuilt_ops.empty()) return std::nullopt;
  const LoadProblem* absent = absent_library(at);
  if (absent != nullptr && is_torch_library(absent->library)) {
    return other_torch(at, {"found: " + absent->chain.back(), "needed: " + absent->library});
  }
  const bool loads = at.problem([](const LoadProblem&) { return true; }) == nullptr;
  if (!is_for_other_release(at) || !loads || at.failure_says("No module named"))
    return std::nullopt;
  Finding finding = other_torch(at, {});
  if (at.failure() == nullptr) finding.severity = Severity::warning;
  return finding;
}

Misfit without_cuda_code(const ExtensionCase& at) {
  if (!at.context.gpu_expected || !at.fit.installed_cuda || !at.fit.has_operators ||
      at.extension.build != Build::cpu || at.extension.run.used_gpu ||
      !at.extension.on_import.problems.empty()) {
    return std::nullopt;
  }
  return misfit(
      at, {.id = "extension-cpu-build",
           .summary = fmt::format(
               "{} is a CPU build, whose operators fail on PyTorch's GPU tensors", at.label()),
           .evidence = {"found: " + at.extension.native_modules.front()}});
}

}  // namespace

Findings judge_extension_fit(const RuleContext& context, const Framework& extension) {
  if (!extension.torch_fit || extension.torch_fit->installed.empty()) return {};
  const ExtensionCase at{context, extension, *extension.torch_fit};
  for (const auto rule :
       {lacks_torch_symbols, other_cuda, other_ops, stated_for_other_torch, without_cuda_code}) {
    if (Misfit cause = rule(at)) return {*std::move(cause)};
  }
  return {};
}

Findings judge_numpy_fit(const RuleContext& context, const Framework& framework) {
  const Package* numpy = find_by(context.python->packages, &Package::name, "numpy");
  if (numpy == nullptr || Version::parse(numpy->version) < Version{2}) return {};
  const FrameworkRun& run = framework.run;
  const Step* failure = run.imported() ? nullptr : run.failed_step();
  const bool seen =
      failure != nullptr &&
      mentions(run.traceback + run.worker.errors,
               {"_ARRAY_API not found", "compiled using NumPy 1.x", "numpy.dtype size changed"});
  const auto& files = framework.built_for_numpy_1;
  // PyTorch imports all the same. Any other module that does so does not use NumPy as it starts.
  const bool is_torch = framework.module == "torch";
  if (!seen && (files.empty() || (run.imported() && !is_torch))) return {};
  Finding finding{.id = "built-for-numpy-1",
                  .summary = fmt::format("{}{} was built for NumPy 1, and NumPy {} is installed",
                                         files.empty() ? "a module imported by " : "",
                                         framework.name, numpy->version),
                  .fix = context.commands().install({"numpy<2"}, numpy->installer) +
                         fmt::format("\nor update {} to a release for NumPy 2",
                                     files.empty() ? "that module" : framework.name)};
  if (!files.empty()) finding.evidence.push_back("found: " + files.front());
  if (is_torch) finding.evidence.emplace_back("effect: tensor.numpy() and torch.from_numpy fail");
  finding.evidence.emplace_back("shows as: \"_ARRAY_API not found\", \"numpy.dtype size changed\"");
  if (seen) confirm(finding, *failure);
  return {finding};
}

}  // namespace gpuvet

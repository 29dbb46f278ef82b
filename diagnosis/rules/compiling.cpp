#include "diagnosis/rules/compiling.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/torch_releases.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "probes/packages/compile_tools.h"

namespace gpuvet {
namespace {

using enum ToolKind;

struct CompileCase {
  const RuleContext& context;
  const Framework& framework;
  std::optional<Version> torch_cuda;

  const CompileTool* tool(ToolKind kind) const {
    return find_by(framework.compile_tools, &CompileTool::kind, kind);
  }
  bool lacks(ToolKind kind) const { return tool(kind) != nullptr && !tool(kind)->path; }
  bool in_conda() const { return context.python->kind == EnvironmentKind::conda; }
  std::string from_conda(const std::string& package) const {
    return context.commands().install({package}, "conda");
  }
};

std::string compiler_fix(const CompileCase& at, const CompileTool& tool) {
  const bool for_c = tool.kind == c_compiler;
  if (at.context.os() == Os::windows) {
    return "install Visual Studio's Build Tools, with \"Desktop development with C++\"";
  }
  if (is_named_by_variable(tool)) {
    return fmt::format("unset {}, or set it to a compiler that exists", for_c ? "CC" : "CXX");
  }
  if (at.in_conda()) return at.from_conda(for_c ? "gcc" : "gxx");
  return fmt::format("install the system's {} package", for_c ? "gcc" : "g++ (or gcc-c++)");
}

// Empty where no variable names one.
std::string named_toolkit(const Machine& machine) {
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    const auto variable = machine.variables.find(name);
    if (variable != machine.variables.end() && !variable->second.empty()) return variable->second;
  }
  return "";
}

const Toolkit* unused_fitting_toolkit(const CompileCase& at) {
  for (const Toolkit& toolkit : at.context.machine.toolkits) {
    if (toolkit.version && toolkit.version->major() == at.torch_cuda->major() &&
        toolkit.path != named_toolkit(at.context.machine))
      return &toolkit;
  }
  return nullptr;
}

// A toolkit that is there already is the smaller cure.
std::string toolkit_fix(const CompileCase& at) {
  const Machine& machine = at.context.machine;
  const Version& cuda = *at.torch_cuda;
  if (const Toolkit* toolkit = unused_fitting_toolkit(at))
    return set_variable(machine.shell, "CUDA_HOME", toolkit->path);
  if (at.in_conda() && cuda.major() >= 12) {
    // A variable that names another toolkit would still win.
    return at.from_conda("cuda-nvcc=" + cuda.major_minor().str()) + "\n" +
           set_variable(machine.shell, "CUDA_HOME", at.context.python->prefix);
  }
  return fmt::format("install the CUDA {} toolkit, and set CUDA_HOME to it",
                     cuda.major_minor().str());
}

Finding missing_tool(const CompileCase& at, const CompileTool& tool) {
  const auto lacking = [&](const char* what, std::string fix) {
    return Finding{
        .id = "compile-tool-missing",
        .summary = fmt::format("{} compiles at run time, and finds no {}", at.framework.name, what),
        .evidence = {"sought: " + tool.sought},
        .fix = std::move(fix)};
  };
  const InstallCommands commands = at.context.commands();
  const std::string python = at.context.python->version.major_minor().str();
  switch (tool.kind) {
    case c_compiler:
      return lacking("C compiler", compiler_fix(at, tool));
    case cxx_compiler:
      return lacking("C++ compiler", compiler_fix(at, tool));
    case python_headers:
      return lacking(
          "Python.h",
          at.context.os() == Os::windows
              ? fmt::format("copy the include and libs folders of a full Python {} to {}", python,
                            at.context.python->base_prefix)
              : fmt::format("install the system's python{0}-dev (or python{0}-devel) package",
                            python));
    case libcuda_link:
      return lacking(
          "libcuda.so to link to",
          shell::command(Shell::posix, {"sudo", "ln", "-s", tool.sought,
                                        path::join(path::parent(tool.sought), "libcuda.so")}));
    case ptxas:
      return lacking("ptxas", at.framework.installer == "conda"
                                  ? at.from_conda("cuda-nvcc-tools")
                                  : commands.reinstall(at.framework.package));
    case nvcc:
      return lacking("nvcc", toolkit_fix(at));
    default:
      return lacking("ninja", commands.install({"ninja"}, at.framework.installer));
  }
}

Findings missing_tools(const CompileCase& at, const std::vector<ToolKind>& kinds) {
  Findings findings;
  for (const ToolKind kind : kinds) {
    if (at.lacks(kind)) findings.push_back(missing_tool(at, *at.tool(kind)));
  }
  return findings;
}

std::string nvcc_line(const CompileTool& compiler) {
  return fmt::format("found: {} ({}), by {}", *compiler.path, compiler.version->str(),
                     compiler.sought);
}

Findings host_compiler_fits(const CompileCase& at) {
  const CompileTool* compiler = at.tool(nvcc);
  const CompileTool* host = at.tool(cxx_compiler);
  if (compiler == nullptr || !compiler->version || !compiler->newest_host || host == nullptr ||
      !host->version) {
    return {};
  }
  const bool windows = at.context.os() == Os::windows;
  const Version version = windows ? host->version->major_minor() : Version{host->version->major()};
  if (version <= *compiler->newest_host && version >= compiler->oldest_host) return {};
  const char* name = windows ? "MSVC" : "GCC";
  const std::string newest = compiler->newest_host->str();
  const std::string range =
      compiler->oldest_host ? compiler->oldest_host->str() + " to " + newest : newest + " or older";
  return {
      {.id = "host-compiler-unsupported",
       .summary = fmt::format("nvcc {} does not accept {} {}", compiler->version->str(), name,
                              version.str()),
       .evidence = {nvcc_line(*compiler), "compiler: " + *host->path,
                    fmt::format("needed: {} {}, by the toolkit's crt/host_config.h", name, range)},
       .fix = windows
                  ? fmt::format(
                        "add a toolset from {} in the Visual Studio Installer, and compile after "
                        "vcvars64.bat -vcvars_ver=TOOLSET and with DISTUTILS_USE_SDK=1; or install "
                        "a newer CUDA {} toolkit",
                        range, compiler->version->major())
                  : fmt::format("install GCC {0}, then export CC=gcc-{0} CXX=g++-{0}", newest)}};
}

// Within one major version PyTorch only warns, and the result works.
Findings toolkit_fits(const CompileCase& at) {
  const CompileTool* compiler = at.tool(nvcc);
  if (compiler == nullptr || !compiler->version || !at.torch_cuda) return {};
  if (compiler->version->major() != at.torch_cuda->major()) {
    return {
        {.id = "toolkit-mismatch",
         .summary = fmt::format("nvcc {} cannot compile extensions for a PyTorch built for CUDA {}",
                                compiler->version->str(), at.torch_cuda->str()),
         .evidence = {nvcc_line(*compiler),
                      "effect: only compiling fails; ready-made packages are not affected"},
         .fix = toolkit_fix(at)}};
  }
  return host_compiler_fits(at);
}

// On Windows, releases before 2.6 have no Triton of their own, and users pair them freely.
Findings triton_fits(const CompileCase& at, const Framework* torch) {
  const auto torch_version = Version::parse(torch != nullptr ? torch->version : "");
  const auto release = torch_version ? torch_release(*torch_version) : std::nullopt;
  const auto wanted = Version::parse(release ? release->triton : "");
  const auto found = Version::parse(at.framework.version);
  if (!wanted || !found || found->major_minor() == *wanted || !at.torch_cuda ||
      (at.context.os() == Os::windows && torch_version < Version{2, 6})) {
    return {};
  }
  const std::string package = at.framework.package.empty() ? "triton" : at.framework.package;
  const bool conda = at.framework.installer == "conda";
  return {
      {.id = "triton-other-torch",
       .severity = at.context.gpu_expected ? Severity::warning : Severity::note,
       .summary = fmt::format("Triton {} is not the {} that PyTorch {} was made for", found->str(),
                              wanted->str(), torch->version),
       .evidence = {"found: " + at.framework.location, "effect: torch.compile may fail on a GPU"},
       .fix = at.context.commands().install(
           {package + (conda ? "=" + wanted->str() : "==" + wanted->str() + ".*")},
           at.framework.installer)}};
}

// A real run outranks the files: its failure confirms the first fault, and its success lessens all.
Findings weighed(Findings findings, const CompileCase& at, Severity expected,
                 bool failure_is_compiling) {
  const FrameworkRun& run = at.framework.run;
  for (Finding& finding : findings) {
    finding.severity = run.used_gpu ? std::max(expected, Severity::warning) : expected;
  }
  if (!findings.empty() && failure_is_compiling) {
    findings.front().severity = Severity::error;
    confirm(findings.front(), *run.failed_step());
  }
  return findings;
}

Findings judge_triton(const CompileCase& at, const Framework* torch) {
  const FrameworkRun& run = at.framework.run;
  Findings findings = triton_fits(at, torch);
  if (run.used_gpu || cannot_be_imported(at.framework)) return findings;
  // Without a GPU only ptxas is used.
  const bool confirmed =
      run.failed_step() != nullptr && (at.context.gpu_expected || at.lacks(ptxas));
  if (!at.context.gpu_expected && !confirmed) return findings;
  append(findings, weighed(missing_tools(at, {ptxas, c_compiler, python_headers, libcuda_link}), at,
                           Severity::error, confirmed));
  return findings;
}

// The step is skipped where DeepSpeed's accelerator refuses fp16, or cannot be asked.
Findings half_precision(const Framework& deepspeed) {
  const auto& steps = deepspeed.run.steps;
  const Step* step = find_by(steps, &Step::name, "fp16");
  const Step* failed = deepspeed.run.failed_step();
  if (step == nullptr || step->outcome != Outcome::skipped || (failed != nullptr && failed < step))
    return {};
  if (step->detail.starts_with("not asked")) return {};
  return {{.id = "deepspeed-no-fp16",
           .severity = Severity::note,
           .summary = "DeepSpeed refuses a configuration with fp16 on this device",
           .evidence = {"found: " + step->detail, "shows as: \"Type fp16 is not supported\""},
           .fix = R"(set "fp16": {"enabled": false} in its configuration)"}};
}

Findings judge_deepspeed(const CompileCase& at) {
  const bool on_gpu = at.context.gpu_expected && at.torch_cuda;
  const Step* failed = at.framework.run.failed_step();
  const bool confirmed =
      failed != nullptr &&
      mentions(failed->detail, {"CUDA_HOME", "nvcc", "ninja", "Ninja", "Installed CUDA version"});
  Findings findings;
  if (on_gpu || (confirmed && at.torch_cuda)) {
    findings = missing_tools(at, {nvcc});
    append(findings, toolkit_fits(at));
  }
  // On Windows without a GPU it compiles nothing.
  if (on_gpu || at.context.os() != Os::windows) {
    append(findings, missing_tools(at, {cxx_compiler, ninja, python_headers}));
  }
  const bool has_ops =
      !at.framework.prebuilt_ops.empty() && (at.framework.build == Build::cuda) == on_gpu;
  const Severity severity = has_ops ? Severity::note : on_gpu ? Severity::error : Severity::warning;
  findings = weighed(std::move(findings), at, severity, confirmed);
  if (at.lacks(libaio) && !has(at.framework.prebuilt_ops, "async_io")) {
    findings.push_back(
        {.id = "deepspeed-no-async-io",
         .severity = Severity::note,
         .summary =
             "DeepSpeed cannot build async_io without libaio; only offloading to NVMe needs it",
         .evidence = {"sought: " + at.tool(libaio)->sought,
                      "shows as: \"Unable to pre-compile async_io\""},
         .fix = "to offload to NVMe, install the system's libaio-dev (or libaio-devel) package; "
                "otherwise build DeepSpeed with DS_BUILD_AIO=0, or with DS_BUILD_OPS=0 to "
                "compile no op in advance"});
  }
  append(findings, half_precision(at.framework));
  return findings;
}

// Nothing here compiles at run time. A toolkit of another version is usual, and only a note, unless
// a variable hides one that fits.
Findings judge_torch(const CompileCase& at) {
  if (!at.context.gpu_expected) return {};
  Findings findings = toolkit_fits(at);
  for (Finding& finding : findings) {
    const bool hides_fitting =
        !named_toolkit(at.context.machine).empty() && unused_fitting_toolkit(at) != nullptr;
    finding.severity =
        finding.id == "toolkit-mismatch" && !hides_fitting ? Severity::note : Severity::warning;
  }
  return findings;
}

// Whoever has no toolkit does not mean to compile, and is not told of a compiler.
Findings judge_paddle(const CompileCase& at) {
  if (!at.context.gpu_expected || at.tool(nvcc) == nullptr || at.lacks(nvcc)) return {};
  Findings findings = missing_tools(at, {cxx_compiler});
  for (Finding& finding : findings) {
    finding.summary =
        fmt::format("Paddle cannot compile custom operators without {}",
                    at.context.os() == Os::windows ? "Visual Studio" : "a C++ compiler");
  }
  append(findings, host_compiler_fits(at));
  for (Finding& finding : findings) {
    finding.severity = Severity::note;
    finding.evidence.emplace_back("effect: only paddle.utils.cpp_extension fails");
  }
  return findings;
}

}  // namespace

Findings judge_compiling(const RuleContext& context, const Framework& framework,
                         const Framework* torch) {
  const CompileCase at{context, framework, torch != nullptr ? torch->cuda_version : std::nullopt};
  if (framework.location.empty()) return {};
  if (framework.module == "triton") return judge_triton(at, torch);
  if (framework.module == "paddle") return judge_paddle(at);
  if (framework.module == "deepspeed") return judge_deepspeed(at);
  return framework.module == "torch" ? judge_torch(at) : Findings{};
}

}  // namespace gpuvet

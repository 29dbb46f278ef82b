#include "probes/packages/frameworks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "embedded/extension_adapter.h"
#include "probes/packages/any_package.h"
#include "probes/packages/extensions/torch_extensions.h"
#include "probes/python/packages.h"
#include "probes/python/search_path.h"

namespace gpuvet {
namespace {

// The package that lists a native library inside the framework's folder.
const Package* owning_package(const Site& site, const Framework& framework) {
  const Package* owner = nullptr;
  for (const auto& [name, file] : site.ownership.files()) {
    if (!file.path.starts_with(framework.location) ||
        !path::is_within(file.path, framework.location)) {
      continue;
    }
    if (owner == nullptr || text::lower(name).starts_with("_c.")) owner = file.package;
  }
  return owner;
}

// Some packages have no native library in their own folder.
const Package* package_named_like(const Site& site, const Framework& framework,
                                  const FrameworkKind& kind) {
  for (const Package& package : site.python->packages) {
    const std::string name = canonical_name(package.name);
    const bool is_alike = name == kind.package || name == canonical_name(framework.module) ||
                          (!kind.package.empty() && name == "py" + std::string(kind.package));
    if (is_alike && path::is_within(framework.location, package.location)) return &package;
  }
  return nullptr;
}

text::Strings requirements_of(const Site& site, const Framework& framework) {
  // torch asks for NVIDIA's wheels on Linux only. On Windows it carries their DLLs itself.
  if (site.os() == Os::windows && framework.module == "torch") return {};
  const Package* package = find_by(site.python->packages, &Package::name, framework.package);
  return package != nullptr ? requirements_of(site.host, *package) : text::Strings{};
}

// A wheel pins the NVIDIA wheels that it was built against, by name or through cuda-toolkit.
std::string wheel_providing(const NvidiaProduct& product, const Framework& framework,
                            const text::Strings& requirements) {
  std::string wheel;
  for (const auto& requirement : requirements) {
    const std::string name =
        canonical_name(requirement.substr(0, requirement.find_first_of("=<>~![")));
    if (name == product.wheel || name.starts_with(product.wheel + "-cu1")) return requirement;
    if (name == "cuda-toolkit" && framework.cuda_version) {
      wheel = product.wheel_for(*framework.cuda_version);
    }
  }
  return wheel;
}

// Says what to install for an NVIDIA library that no installed package lists.
void name_requirements(const Site& site, const Framework& framework, LoadPrediction& prediction) {
  for (LoadProblem& problem : prediction.problems) {
    const auto product = nvidia_product_of(problem.library);
    if (!product || problem.fault != LoadFault::not_found || problem.deleted) continue;
    if (framework.installer != "conda") {
      problem.requirement = wheel_providing(*product, framework, requirements_of(site, framework));
    } else if (framework.cuda_version >= Version{12} || product->name == "cuDNN" ||
               product->name == "NCCL") {
      problem.requirement = product->conda_package;
    } else if (framework.cuda_version) {
      problem.requirement = "cudatoolkit=" + framework.cuda_version->str();
    }
  }
}

void read_pinned_cudnn(const Site& site, Framework& framework) {
  if (framework.cudnn_version || framework.build != Build::cuda) return;
  const std::string pin =
      wheel_providing(*nvidia_product_of("cudnn"), framework, requirements_of(site, framework));
  if (const auto at = pin.find("=="); at != std::string::npos) {
    framework.cudnn_version = Version::parse(pin.substr(at + 2));
  }
}

// cuDNN and NVRTC open further parts of their own, which differ from release to release. So any
// that a package in use lists and has lost is missed sooner or later.
void add_deleted_parts(const Site& site, Framework& framework) {
  text::Strings in_use;
  text::Strings known;
  for (const LoadPrediction* prediction : {&framework.on_import, &framework.on_gpu_use}) {
    for (const Library& library : prediction->libraries) {
      add_once(in_use, library.package);
      add_once(known, library_stem(library.name));
    }
  }
  for (const auto& [name, file] : site.ownership.files()) {
    const std::string stem = library_stem(name);
    const bool is_part = stem.starts_with("cudnn_") || stem.starts_with("nvrtc-builtins");
    if (!is_part || has(known, stem) || !has(in_use, file.package->name) ||
        site.host.is_file(file.path))
      continue;
    known.push_back(stem);
    framework.on_gpu_use.problems.push_back(
        {.library = name, .path = file.path, .package = file.package->name, .deleted = true});
  }
}

void model_gpu_use(ProcessModel& process, const FrameworkKind& kind, Framework& framework) {
  if (kind.model_gpu_use == nullptr || framework.build != Build::cuda ||
      (framework.native_modules.empty() && framework.needs.empty()) ||
      !framework.on_import.problems.empty()) {
    return;
  }
  kind.model_gpu_use(process, framework);
  framework.on_gpu_use = process.take();
  // An absent driver is the machine's fault, and has rules of its own.
  const bool has_driver = process.site().machine.driver.cuda.path.has_value();
  std::erase_if(framework.on_gpu_use.problems, [&](const LoadProblem& problem) {
    return problem.fault == LoadFault::not_found && is_driver_library(problem.library) &&
           !(has_driver && problem.library == "libcuda.so");
  });
  add_deleted_parts(process.site(), framework);
  name_requirements(process.site(), framework, framework.on_gpu_use);
}

void model_several_gpus(ProcessModel& process, Framework& framework) {
  const auto model = kind_of(framework.module).model_several_gpus;
  if (model == nullptr || framework.build != Build::cuda || framework.native_modules.empty() ||
      !framework.on_import.problems.empty()) {
    return;
  }
  model(process, framework);
  framework.on_several_gpus = process.take();
}

void name_package(const Site& site, const FrameworkKind& kind, Framework& framework) {
  const Package* package = owning_package(site, framework);
  if (package == nullptr) package = package_named_like(site, framework, kind);
  if (package == nullptr) return;
  framework.package = package->name;
  framework.installer = package->installer;
  framework.version = package->version;
}

bool is_installed(const Site& site, const std::string& module) {
  return !locate_module(site.host, *site.python, module).empty();
}

bool is_known(const std::string& module) { return !kind_of(module).module.empty(); }

bool is_module_name(const std::string& name) {
  return std::ranges::all_of(text::split(name, "."), [](const std::string& part) {
    return !part.empty() && part.front() != '-' && std::ranges::all_of(part, [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '_' || c == '-' || c >= 0x80;
    });
  });
}

// Those that CPython compiles into the interpreter, or that its common builds do.
bool is_built_in(const std::string& module) {
  return has(
      text::words("array atexit binascii builtins cmath errno faulthandler gc itertools marshal "
                  "math msvcrt nt posix pwd select sys time unicodedata winreg zlib"),
      module);
}

Framework described_by_files(const Site& site, std::string module) {
  std::string location = locate_any_module(site, module);
  if (const auto real = location.empty() ? module_of_distribution(site, module) : "";
      !real.empty()) {
    module = real;
    location = locate_any_module(site, module);
  }
  const std::string top = text::split(module, ".").front();
  Framework package{.name = module,
                    .module = module,
                    .package = std::string(kind_of(top).package),
                    .location = location,
                    .computes = false};
  if (location.empty() && is_built_in(module)) package.location = site.python->base_interpreter;
  if (location.empty()) return package;
  package.package.clear();
  name_package(site, kind_of(module), package);
  if (is_known(top) && top != module) {
    package.needs = kind_of(top).needs;
    package.needs.push_back(top);
  } else if (links_to_torch(site, location)) {
    package.needs = {"torch"};
  }
  return package;
}

void model_import_into(ProcessModel& process, Framework& framework) {
  const Site& site = process.site();
  const FrameworkKind& kind = kind_of(framework.module);
  if (framework.location.empty() || framework.location == site.python->base_interpreter) return;
  if (!is_known(framework.module)) {
    model_any_import(process, framework);
    if (has(framework.needs, "torch")) read_extension_build(site.host, framework);
  } else if (site.host.is_folder(framework.location)) {
    kind.model_import(process, framework);
    framework.on_import = process.take();
  }
  if (framework.needs.empty()) name_requirements(site, framework, framework.on_import);
  if (framework.computes || !is_known(framework.module)) read_numpy_build(site, framework);
}

// The frameworks in one process, in their order. Nothing is learnt of one whose PyTorch is broken.
void model_process(const Site& site, const std::vector<Framework*>& frameworks) {
  ProcessModel process(site);
  std::vector<Framework*> imported;
  const Framework* torch = nullptr;
  for (Framework* framework : frameworks) {
    const bool on_torch = has(framework->needs, "torch") && !framework->location.empty();
    if (on_torch &&
        (torch == nullptr || torch->native_modules.empty() || !torch->on_import.problems.empty())) {
      continue;
    }
    model_import_into(process, *framework);
    imported.push_back(framework);
    if (on_torch) read_torch_fit(site, *torch, *framework);
    if (framework->module == "torch") torch = framework;
  }
  for (Framework* framework : imported)
    model_gpu_use(process, kind_of(framework->module), *framework);
  for (Framework* framework : imported) model_several_gpus(process, *framework);
}

void add_with_needs(const Site& site, const std::string& module, std::vector<Framework>& list) {
  Framework framework =
      is_known(module) ? described(site, kind_of(module)) : described_by_files(site, module);
  if (framework.module != module && is_known(framework.module)) {
    framework = described(site, kind_of(framework.module));
  }
  if (find_by(list, &Framework::module, framework.module) != nullptr) return;
  for (const auto& need : framework.needs) {
    const bool is_listed = find_by(list, &Framework::module, need) != nullptr;
    if (!is_listed && (need == "torch" || is_installed(site, need)))
      add_with_needs(site, need, list);
  }
  list.push_back(std::move(framework));
}

// A package uses the GPU through the framework that it imports, so that decides the verdict.
void add_framework_behind(const Site& site, std::vector<Framework>& list) {
  if (std::ranges::any_of(list, &Framework::computes)) return;
  std::set<std::string> imported;
  for (const Framework& one : list) {
    if (!is_known(one.module)) imported.merge(packages_imported_by(site, one));
  }
  for (const char* module : {"torch", "paddle", "tensorflow", "jax"}) {
    if (imported.contains(module) && is_installed(site, module))
      return add_with_needs(site, module, list);
  }
}

// PyTorch brings Triton along for torch.compile alone.
bool triton_came_with_torch(const Site& site, const std::vector<Framework>& frameworks) {
  const Framework* torch = find_by(frameworks, &Framework::module, "torch");
  const auto needs_triton = [](const Framework& one) { return has(one.needs, "triton"); };
  if (torch == nullptr || std::ranges::any_of(frameworks, needs_triton)) return false;
  return torch->installer == "conda" ||
         std::ranges::any_of(requirements_of(site, *torch), [](const auto& one) {
           return one.starts_with("triton") || one.starts_with("pytorch-triton");
         });
}

bool is_set_up_for_gpu(const Framework& framework) {
  return framework.build == Build::cuda &&
         (framework.module != "tensorflow" || framework.on_gpu_use.problems.empty());
}

// Whether the environment is there for this framework.
bool is_main(const Framework& framework) {
  const std::string& module = framework.module;
  return module == "torch" || module == "paddle" ||
         ((module == "tensorflow" || module == "jax") && is_set_up_for_gpu(framework));
}

// Other packages bring in a CPU build of these, or TensorFlow for its tools alone.
void mark_incidental(const Site& site, std::vector<Framework>& frameworks) {
  if (std::ranges::none_of(frameworks, is_main)) return;
  for (Framework& one : frameworks) {
    one.incidental = one.computes && !is_main(one) && !is_set_up_for_gpu(one);
    if (one.module == "triton") one.incidental = triton_came_with_torch(site, frameworks);
  }
}

}  // namespace

const std::vector<FrameworkKind>& framework_kinds() {
  static const std::vector<FrameworkKind> kinds = [] {
    std::vector<FrameworkKind> list{torch_kind(), paddle_kind(), triton_kind()};
    append(list, torch_extension_kinds());
    append(list, {bitsandbytes_kind(), deepspeed_kind()});
    append(list, other_framework_kinds());
    return list;
  }();
  return kinds;
}

const FrameworkKind& kind_of(const std::string& module) {
  static const FrameworkKind any{.computes = false, .adapter = embedded::extension_adapter};
  const FrameworkKind* kind = find_by(framework_kinds(), &FrameworkKind::module, module);
  return kind != nullptr ? *kind : any;
}

Result<text::Strings> modules_named(const text::Strings& names) {
  text::Strings modules;
  for (const auto& typed : names) {
    const std::string word(text::trim(typed));
    const std::string name = canonical_name(word);
    const auto found = std::ranges::find_if(framework_kinds(), [&](const FrameworkKind& kind) {
      return !text::contains(word, ".") &&
             (name == canonical_name(kind.module) || name == text::lower(kind.name) ||
              name == kind.package || name + "-gpu" == kind.package);
    });
    if (found == framework_kinds().end() && !is_module_name(word)) {
      return Error{fmt::format("--import: '{}' is not the name of a module or a package", typed)};
    }
    add_once(modules, found != framework_kinds().end() ? std::string(found->module) : word);
  }
  return modules;
}

Framework described(const Site& site, const FrameworkKind& kind) {
  Framework framework{.name = std::string(kind.name),
                      .module = std::string(kind.module),
                      .computes = kind.computes};
  const auto copies = locate_module(site.host, *site.python, framework.module);
  if (copies.empty()) {
    framework.package = kind.package;
    if (site.os() == Os::windows && kind.module == "triton") framework.package = "triton-windows";
    return framework;
  }
  framework.location = copies.front();
  // A lone .py file of that name is no framework; the real import shows what it does.
  if (!site.host.is_folder(framework.location)) return framework;
  framework.needs = kind.needs;
  name_package(site, kind, framework);
  kind.describe(site, framework);
  read_pinned_cudnn(site, framework);
  return framework;
}

Framework model_import_of(ProcessModel& process, const FrameworkKind& kind) {
  Framework framework = described(process.site(), kind);
  model_import_into(process, framework);
  return framework;
}

std::vector<Framework> inspect_frameworks(const Site& site, const text::Strings& modules) {
  std::vector<Framework> frameworks;
  if (site.python == nullptr) return frameworks;
  for (const auto& module : modules) add_with_needs(site, module, frameworks);
  add_framework_behind(site, frameworks);
  for (const FrameworkKind& kind : framework_kinds()) {
    const std::string module(kind.module);
    if (modules.empty() && is_installed(site, module)) add_with_needs(site, module, frameworks);
  }
  // PyTorch's import is modelled once, for all that build on it.
  std::vector<Framework*> together;
  for (Framework& framework : frameworks) {
    if (!modules.empty() || framework.module == "torch" || has(framework.needs, "torch")) {
      together.push_back(&framework);
    } else {
      model_process(site, {&framework});
    }
  }
  if (!together.empty()) model_process(site, together);
  if (modules.empty()) mark_incidental(site, frameworks);
  return frameworks;
}

}  // namespace gpuvet

#include "probes/packages/frameworks.h"

#include <algorithm>
#include <cctype>

#include "catalog/language.h"
#include "catalog/package_traits.h"
#include "catalog/tables/module_packages.h"
#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "embedded/extension_adapter.h"
#include "probes/packages/any_package.h"
#include "probes/packages/bundled_packages.h"
#include "probes/packages/ctypes_names.h"
#include "probes/packages/extensions/torch_extensions.h"
#include "probes/packages/gpu_signs.h"
#include "probes/packages/incidental.h"
#include "probes/packages/numpy_build.h"
#include "probes/packages/opened_libraries.h"
#include "probes/packages/required_wheels.h"
#include "probes/python/modules.h"
#include "probes/python/overwrites.h"
#include "probes/python/packages.h"
#include "probes/python/requirements.h"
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
    // Of two packages that write the same files, the one whose module is there counts.
    const bool is_module = !name.starts_with("lib") && !name.ends_with(".dll");
    if (const Package* last = is_module ? last_writer_of(site, file.path) : nullptr) return last;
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

void model_gpu_use(ProcessModel& process, const FrameworkKind& kind, Framework& framework) {
  const bool by_files = kind.model_import == nullptr;
  if ((kind.model_gpu_use == nullptr && !by_files) || framework.build != Build::cuda ||
      (framework.native_modules.empty() && framework.needs.empty() && !by_files) ||
      !framework.on_import.problems.empty()) {
    return;
  }
  if (by_files) {
    model_cudnn_parts_in(process, framework.on_import);
  } else {
    kind.model_gpu_use(process, framework);
  }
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
  // PyQt5's folder also holds the libraries of PyQt5-Qt5.
  const Package* package =
      kind.module.empty() ? package_named_like(site, framework, kind) : nullptr;
  if (package == nullptr) package = owning_package(site, framework);
  if (package == nullptr) package = package_named_like(site, framework, kind);
  if (package == nullptr && kind.module.empty())
    package = package_of_file(site, framework.location);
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

Framework described_by_files(const Site& site, std::string module, bool found_by_files) {
  std::string location = locate_any_module(site, module);
  if (const auto real = location.empty() ? module_of_distribution(site, module) : "";
      !real.empty()) {
    module = real;
    location = locate_any_module(site, module);
  }
  const std::string top = top_module(module);
  Framework package{.name = module,
                    .module = module,
                    .package = std::string(kind_of(top).package),
                    .location = location,
                    .computes = false,
                    .found_by_files = found_by_files};
  if (location.empty() && is_built_in(module)) package.location = site.python->base_interpreter;
  if (location.empty() && package.package.empty()) package.package = usual_package_of(top);
  if (location.empty()) return package;
  package.package.clear();
  name_package(site, kind_of(module), package);
  if (is_known(top) && top != module) {
    package.needs = kind_of(top).needs;
    package.needs.push_back(top);
  } else if (!is_known(top)) {
    if (top == module || found_by_files) {
      if (gpu_signs_in(site, native_files_of(site, package)).cuda ||
          !cuda_libraries_in_sources(site, location).empty())
        package.build = Build::cuda;
    }
    if (stands_on_torch(site, package)) package.needs = {"torch"};
  }
  package.only_by_name = !found_by_files;
  return package;
}

// A package that links to the driver loads once there is one, and its absence has rules of its own.
void forget_absent_driver(const Site& site, Framework& framework) {
  const Driver& driver = site.machine.driver;
  if (driver.cuda.path || (framework.computes && !driver.is_assumed())) return;
  for (LoadPrediction* prediction : {&framework.on_import, &framework.on_plug_ins}) {
    std::erase_if(prediction->problems, [](const LoadProblem& problem) {
      return problem.fault == LoadFault::not_found && is_driver_library(problem.library);
    });
  }
}

bool has_own_files(const Site& site, const Framework& framework) {
  return !framework.location.empty() && framework.location != site.python->base_interpreter;
}

void model_import_into(ProcessModel& process, Framework& framework) {
  const Site& site = process.site();
  const FrameworkKind& kind = kind_of(framework.module);
  if (!has_own_files(site, framework)) return;
  if (kind.model_import == nullptr) {
    model_any_import(process, framework);
    if (has(framework.needs, "torch")) read_extension_build(site.host, framework);
  } else if (site.host.is_folder(framework.location)) {
    kind.model_import(process, framework);
    framework.on_import = process.take();
  }
  forget_absent_driver(site, framework);
  if (framework.needs.empty()) name_requirements(site, framework, framework.on_import);
  if (framework.computes || kind.model_import == nullptr) read_numpy_build(site, framework);
}

// What it may load, but need not.
void model_the_rest(ProcessModel& process, Framework& framework) {
  const Site& site = process.site();
  const bool by_files = kind_of(framework.module).model_import == nullptr;
  const bool tells_cuda = by_files || traits_of(framework.module).has(Trait::engine);
  if (tells_cuda && framework.build == Build::cuda && !framework.cuda_version)
    framework.cuda_version = cuda_loaded_by(framework);
  if (!by_files || !has_own_files(site, framework)) return;
  model_plug_ins(process, framework);
  if (framework.build == Build::cuda && framework.on_import.problems.empty())
    model_named_libraries(process, framework);
  forget_absent_driver(site, framework);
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
  for (Framework* framework : imported) model_the_rest(process, *framework);
}

void add_with_needs(const Site& site, const std::string& module, std::vector<Framework>& list,
                    bool found_by_files = false) {
  Framework framework = is_known(module) ? described(site, kind_of(module))
                                         : described_by_files(site, module, found_by_files);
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

// A package uses the GPU through the frameworks that it imports or requires, so those decide the
// verdict.
void add_frameworks_behind(const Site& site, std::vector<Framework>& list) {
  if (std::ranges::any_of(list, &Framework::computes)) return;
  text::Strings behind;
  for (const Framework& one : list) {
    if (is_known(one.module) || !has_own_files(site, one)) continue;
    const ImportWalk walk(site, one.module, one.location);
    const Package* package = find_by(site.python->packages, &Package::name, one.package);
    const text::Strings required =
        package != nullptr ? required_names(site, *package) : text::Strings{};
    for (const FrameworkKind& kind : framework_kinds()) {
      const std::string module(kind.module);
      if (walk.imports(module) || has(required, kind.package)) add_once(behind, module);
    }
  }
  for (const auto& module : behind) {
    if (is_installed(site, module)) add_with_needs(site, module, list);
  }
}

void add_installed(const Site& site, std::vector<Framework>& list) {
  for (const FrameworkKind& kind : framework_kinds()) {
    const std::string module(kind.module);
    if (is_installed(site, module)) add_with_needs(site, module, list);
  }
  text::Strings known;
  for (const auto& [name, file] : site.ownership.files()) {
    const auto holds_it = [&, &path = file.path](const Framework& one) {
      return !one.location.empty() && path.starts_with(one.location) &&
             path::is_within(path, one.location);
    };
    if (std::ranges::any_of(list, holds_it)) add_once(known, file.package->name);
  }
  for (const Framework& one : list) add_once(known, one.package);
  for (const auto& module : modules_with_gpu_signs(site, known)) {
    if (!is_known(top_module(module))) add_with_needs(site, module, list, true);
  }
}

FrameworkKind front_kind(std::string_view name, std::string_view module, std::string_view package,
                         const char* engine) {
  return {.name = name,
          .module = module,
          .package = package,
          .computes = false,
          .adapter = embedded::extension_adapter,
          .needs = {engine}};
}

}  // namespace

const std::vector<FrameworkKind>& framework_kinds() {
  static const std::vector<FrameworkKind> kinds = [] {
    std::vector<FrameworkKind> list{torch_kind(), paddle_kind(), triton_kind()};
    append(list, torch_extension_kinds());
    append(list, {bitsandbytes_kind(), deepspeed_kind()});
    append(list, other_framework_kinds());
    append(list, {torchcodec_kind(), ctranslate2_kind(), llama_cpp_kind(),
                  front_kind("faster-whisper", "faster_whisper", "faster-whisper", "ctranslate2"),
                  front_kind("PaddleOCR", "paddleocr", "paddleocr", "paddle")});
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
      return Error{tr("usage.import", {{"word", typed}})};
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
  if (kind.describe != nullptr) kind.describe(site, framework);
  read_pinned_cudnn(site, framework);
  return framework;
}

Framework model_import_of(ProcessModel& process, const FrameworkKind& kind) {
  Framework framework = described(process.site(), kind);
  model_import_into(process, framework);
  return framework;
}

void import_torch_first(ProcessModel& process) {
  if (!process.loaded("c10")) model_import_of(process, kind_of("torch"));
}

std::vector<Framework> inspect_frameworks(const Site& site, const text::Strings& modules) {
  std::vector<Framework> frameworks;
  if (site.python == nullptr) return frameworks;
  if (site.is_bundle()) return inspect_bundle(site);
  for (const auto& module : modules) add_with_needs(site, module, frameworks);
  text::Strings named;
  named.reserve(frameworks.size());
  for (const Framework& framework : frameworks) named.push_back(framework.module);
  add_frameworks_behind(site, frameworks);
  if (modules.empty()) add_installed(site, frameworks);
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
  mark_incidental(site, named, frameworks);
  return frameworks;
}

}  // namespace gpuvet

#pragma once

#include <gmock/gmock.h>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/machine/driver_files.h"
#include "probes/machine/machine.h"
#include "probes/packages/frameworks.h"
#include "probes/python/environment.h"
#include "probes/python/surroundings.h"
#include "tests/support/diagnosed.h"
#include "tests/support/fake_windows.h"

namespace gpuvet {

inline constexpr std::uint64_t gib = std::uint64_t{1} << 30;
inline const std::string sessions = R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager)";

// Python 3.10 on PATH, beside an RTX 3060 and its driver.
class WindowsCheck : public testing::Test {
 protected:
  WindowsCheck() {
    add_python(R"(C:\Python)");
    host.set("PATH", R"(C:\Python)");
    host.devices = {{"RTX 3060", {R"(PCI\VEN_10DE&DEV_2504&CC_0300)"}, "nvlddmkm"}};
    host.add("C:/Windows/System32/nvcuda.dll", Pe().version({32, 0, 15, 8088}));
    host.state = {
        .commit_limit_bytes = 16 * gib, .commit_available_bytes = 8 * gib, .code_page = 936};
  }

  void add_python(const std::string& folder) {
    host.add(folder + "/python.exe", Pe().program().needs("python310.dll"));
    host.add(folder + "/python310.dll", Pe());
    site = path::join(folder, "Lib/site-packages");
  }

  void install(const std::string& name_and_version,
               const std::map<std::string, std::string>& files) {
    std::string listed;
    for (const auto& [name, content] : files) {
      host.add(path::join(site, name), content);
      listed += name + ",,\n";
    }
    host.add(path::join(site, name_and_version + ".dist-info/RECORD"), listed);
  }

  void install_triton(const Pe& module, const std::string& source = "") {
    install("triton-2.0.0", {{"triton/__init__.py", source}, {"triton/_C/libtriton.pyd", module}});
  }

  void install_torch(const Pe& c10 = Pe(), const std::string& source = "",
                     const std::string& version = "2.3.0+cu118") {
    install("torch-" + version, {{"torch/__init__.py", source},
                                 {"torch/version.py", "cuda = '11.8'"},
                                 {"torch/_C.cp310-win_amd64.pyd", Pe().needs("c10.dll")},
                                 {"torch/lib/c10.dll", c10}});
  }

  void install_paddle(const std::string& cuda = "11.8") {
    install("paddlepaddle_gpu-2.6.2",
            {{"paddle/__init__.py", ""},
             {"paddle/version.py", "cuda_version = '" + cuda + "'\ncudnn_version = '8.6.0'"},
             {"paddle/base/core.py", ""},
             {"paddle/base/libpaddle.pyd", Pe().needs("common.dll")},
             {"paddle/libs/common.dll", Pe()}});
  }

  void add_cuda_libraries(const std::string& folder) {
    for (const char* name : {"cublas64_11.dll", "cublas64_13.dll", "cudnn64_8.dll",
                             "cudnn_ops_infer64_8.dll", "cudnn_cnn_infer64_8.dll"}) {
      host.add(path::join(folder, name), Pe());
    }
  }

  void install_working_paddle() {
    install_paddle();
    add_cuda_libraries(R"(C:\Windows\System32)");
  }

  void read(const text::Strings& imports = {}) {
    record = record_of({.machine = probe_machine(host, cpu)}, "check");
    record.python = *read_environment(host, (*active_interpreter(host)).value());
    const Site at(host, *record.machine, &*record.python);
    find_driver_files(at, record.machine->driver);
    record.frameworks = inspect_frameworks(at, imports);
    record.surroundings = survey_surroundings(at, record.frameworks, {.imports = imports});
  }

  text::Strings judged_ids() {
    judge_files(record);
    return ids_of(record.findings);
  }

  text::Strings ids(const text::Strings& imports = {}) {
    read(imports);
    return judged_ids();
  }

  text::Strings ids_after_import_fails(const std::string& detail) {
    read();
    record.frameworks.at(0).run.steps = {{StepKind::import, Outcome::failed, detail}};
    return judged_ids();
  }

  const Finding& first() const { return record.findings.at(0); }
  std::string evidence() const { return text::join(first().evidence, "\n"); }

  FakeWindows host;
  Cpu cpu{.instructions = {"sse2", "avx"}, .usable_cores = 8};
  std::string site;
  Record record;
};

}  // namespace gpuvet

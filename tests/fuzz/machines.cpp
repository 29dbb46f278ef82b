#include "tests/fuzz/machines.h"

#include "harness/commands/commands.h"
#include "tests/support/elf_builder.h"
#include "tests/support/pe_builder.h"

namespace gpuvet::fuzz {

FakeHost linux_machine() {
  FakeHost host;
  host.set("PATH", "/env/bin");
  host.set("HOME", "/home");
  host.add("/env/bin/python3", Elf{.is_program = true}.bytes());
  host.add("/env/lib/python3.11/os.py");
  host.add(linux_site + "torch/__init__.py");
  host.add(linux_site + "torch/version.py", "__version__ = '2.5.1'\ncuda = '12.4'\n");
  host.add(linux_site + "torch/_C.so", Elf{}.bytes());
  return host;
}

FakeHost windows_machine() {
  FakeHost host(Os::windows);
  host.set("PATH", R"(C:\env)");
  host.set("SystemRoot", R"(C:\Windows)");
  host.add("C:/Windows/System32/kernel32.dll", Pe().exports({"Sleep"}));
  host.add("C:/env/python.exe", Pe().program().needs("python311.dll"));
  host.add("C:/env/python311.dll", Pe());
  host.add(windows_site + "torch/__init__.py");
  host.add(windows_site + "torch/version.py", "__version__ = '2.5.1'\ncuda = '12.4'\n");
  host.add(windows_site + "torch/_C.pyd", Pe());
  return host;
}

Record checked(const Host& host, const text::Strings& modules) {
  return run_check(host, {.imports = modules, .is_static = true, .gpu = "sm_86"}).value_or({});
}

Record dependencies_of(const Host& host, const std::string& file) {
  return run_deps(host, {.is_static = true, .file = file}).value_or({});
}

Case placed(FakeHost host, const std::string& place, std::string seed, HostReader read) {
  return {place, std::move(seed),
          [host = std::move(host), place, read = std::move(read)](std::string_view input) mutable {
            if (place.starts_with('$')) {
              host.set(place.substr(1), std::string(input.substr(0, input.find('\0'))));
            } else {
              host.add(place, std::string(input));
            }
            return read(host);
          }};
}

}  // namespace gpuvet::fuzz

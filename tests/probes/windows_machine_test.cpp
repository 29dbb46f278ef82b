#include "probes/machine/windows_machine.h"

#include <gmock/gmock.h>

#include "catalog/fact_words.h"
#include "catalog/language.h"
#include "tests/support/fake_windows.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string sessions = R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager)";

class WindowsMachine : public testing::Test {
 protected:
  Machine probe() const {
    Machine machine;
    probe_windows_machine(host, machine);
    return machine;
  }
  WindowsFacts facts() const { return probe().windows.value(); }

  FakeWindows host;
};

TEST_F(WindowsMachine, Windows11IsKnownByItsBuild) {
  host.registry[R"(HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion)"] = {
      {"ProductName", "Windows 10 Pro"},
      {"CurrentBuildNumber", "22631"},
      {"DisplayVersion", "23H2"}};
  EXPECT_EQ(probe().os_name, "Windows 11 Pro 23H2");
}

TEST_F(WindowsMachine, TheNearestShellIsTheOneInUse) {
  host.ancestors = {"python.exe", "PowerShell.exe", "cmd.exe"};
  EXPECT_EQ(probe().shell, Shell::powershell);
  host.ancestors = {"cmd.exe", "pwsh.exe"};
  EXPECT_EQ(probe().shell, Shell::cmd);
  host.ancestors = {"bash.exe", "mintty.exe"};
  EXPECT_EQ(probe().shell, Shell::posix);
}

TEST_F(WindowsMachine, ACardWithoutADriverIsFoundAndItsAudioPartIsNot) {
  host.devices = {{"3D Video Controller", {R"(PCI\VEN_10DE&DEV_2520&REV_A1)", R"(PCI\CC_030200)"}},
                  {"HD Audio", {R"(PCI\VEN_10DE&DEV_228E)", R"(PCI\CC_0403)"}, "HDAudBus"}};

  const auto adapters = probe().adapters;

  ASSERT_EQ(adapters.size(), 1U);
  EXPECT_EQ(adapters[0].vendor_id, Adapter::nvidia);
  EXPECT_EQ(adapters[0].device_id, 0x2520);
  EXPECT_EQ(adapters[0].driver, "");
}

TEST_F(WindowsMachine, ReadsThePagingFileSetting) {
  EXPECT_EQ(facts().paging_file, PagingFile::unknown);
  for (const auto& [setting, kind] : std::map<std::string, PagingFile>{
           {"", PagingFile::none},
           {R"(?:\pagefile.sys)", PagingFile::automatic},
           {"c:\\pagefile.sys 16 800\nd:\\pagefile.sys 0 0", PagingFile::automatic},
           {R"(c:\pagefile.sys 1024 2048)", PagingFile::fixed}}) {
    host.registry[sessions + "\\Memory Management"]["PagingFiles"] = setting;
    EXPECT_EQ(facts().paging_file, kind) << setting;
  }
}

TEST_F(WindowsMachine, ComparesTheTerminalsVariablesWithTheRegistrys) {
  host.add_folder("C:/CUDA/v11.8/bin");
  host.registry[sessions + "\\Environment"] = {
      {"Path", R"(%SystemRoot%\system32;C:\uninstalled;;%CUDA_PATH%\bin)"},
      {"CUDA_PATH", R"(C:\CUDA\v11.8)"}};
  host.set("PATH", R"(c:\windows\System32\)");
  host.set("CUDA_PATH", R"(C:\CUDA\v10.2)");
  EXPECT_THAT(facts().new_path_folders, ElementsAre(R"(C:\CUDA\v11.8\bin)"));
  EXPECT_EQ(facts().new_cuda_path, R"(C:\CUDA\v11.8)");

  host.set("PATH", R"(C:\Windows\System32;C:\CUDA\v11.8\bin)");
  host.set("CUDA_PATH", R"(C:\CUDA\v11.8)");
  EXPECT_THAT(facts().new_path_folders, IsEmpty());
  EXPECT_EQ(facts().new_cuda_path, std::nullopt);
}

TEST_F(WindowsMachine, FindsTheRuntimeAndVisualStudio) {
  host.add("C:/Windows/System32/msvcp140.dll", Pe().version({14, 36, 32532, 0}));
  host.add("C:/ProgramData/Microsoft/VisualStudio/Packages/_Instances/1f/state.json",
           R"({"installationPath": "D:\\VS", "installationVersion": "17.9.34607.119"})");
  host.add("C:/ProgramData/Microsoft/VisualStudio/Packages/_Instances/2f/state.json", "{");
  host.add_folder("D:/VS/VC/Tools/MSVC/14.39.33519");
  host.add_folder("D:/VS/VC/Tools/MSVC/14.29.30133");

  EXPECT_EQ(facts().vc_runtime->str(), "14.36.32532.0");
  ASSERT_EQ(facts().visual_studios.size(), 1U);
  EXPECT_EQ(facts().visual_studios[0].version->major(), 17);
  EXPECT_EQ(facts().visual_studios[0].compiler->str(), "14.39.33519");
}

TEST_F(WindowsMachine, FindsPythonsInTheRegistryTheStoreAndConda) {
  const std::string store = R"(C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12)";
  const std::string core = R"(HKCU\Software\Python\PythonCore\)";
  host.registry[core + "3.9\\InstallPath"][""] = R"(C:\Python39\)";
  host.registry[core + "3.12\\InstallPath"][""] = store;
  host.registry[core + "3.8\\InstallPath"][""] = R"(C:\Uninstalled)";
  host.set("USERPROFILE", R"(C:\Users\张三)");
  host.add("C:/Users/张三/.conda/environments.txt", "D:\\envs\\torch\r\n");
  for (const std::string& folder : text::Strings{"C:/Python39", store, "D:/envs/torch"}) {
    host.add(folder + "/python.exe");
  }

  text::Strings found;
  for (const auto& python : facts().pythons) {
    found.push_back(english().render(words_for(python.discovery)) + ": " + python.interpreter);
  }

  EXPECT_THAT(found, ElementsAre("the Microsoft Store: " + store + "\\python.exe",
                                 R"(the registry: C:\Python39\python.exe)",
                                 R"(conda: D:\envs\torch\python.exe)"));
}

}  // namespace
}  // namespace gpuvet

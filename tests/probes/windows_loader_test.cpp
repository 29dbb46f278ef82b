#include "probes/loader/windows_loader.h"

#include <gmock/gmock.h>

#include "catalog/fact_words.h"
#include "catalog/language.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/loader/windows_search.h"
#include "tests/support/fake_windows.h"

namespace gpuvet {
namespace {

using enum LoadRequest::Kind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string module = R"(C:\site\pkg\ext.pyd)";

class WindowsLoader : public testing::Test {
 protected:
  WindowsLoader() {
    host.add("C:/Python/python.exe", Pe().program().needs("vcruntime140.dll"));
    host.add("C:/Python/vcruntime140.dll", Pe().exports({"memcpy"}));
    host.add(module, Pe().needs("dep.dll"));
  }

  LoadPrediction load(const LoadRequest& request = {extension, module}) {
    if (!loader) loader = make_windows_loader(host, &python);
    return loader->load(request);
  }

  // Takes away each copy of dep.dll in turn, and returns the folders in the order that they won.
  text::Strings winning_order(const LoadRequest& request) {
    for (const char* folder : {"C:/site/pkg", "C:/Python", "C:/added", "C:/Windows/System32",
                               "C:/Windows", "C:/cwd", "C:/path", "C:/Python/Library/bin"}) {
      host.add(path::join(folder, "dep.dll"), Pe());
    }
    host.set("PATH", R"(C:\path)");
    for (text::Strings order;; loader.reset()) {
      load({add_folder, R"(C:\added)"});
      const LoadPrediction prediction = load(request);
      const auto winner = find_by(prediction.libraries, &Library::name, "dep.dll")->path;
      if (!winner) return order;
      order.push_back(text::replace_all(path::parent(*winner).substr(3), "\\", "/"));
      host.remove(*winner);
    }
  }

  LoadProblem only_problem(const LoadRequest& request = {extension, module}) {
    const auto problems = load(request).problems;
    EXPECT_EQ(problems.size(), 1U);
    return problems.at(0);
  }

  FakeWindows host;
  PythonEnvironment python{.os = Os::windows,
                           .interpreter = R"(C:\venv\Scripts\python.exe)",
                           .base_interpreter = R"(C:\Python\python.exe)",
                           .prefix = R"(C:\venv)",
                           .base_prefix = R"(C:\Python)",
                           .version = {3, 10, 11}};
  std::unique_ptr<Loader> loader;
};

const text::Strings altered_order{"site/pkg", "Windows/System32", "Windows", "cwd", "path"};

TEST_F(WindowsLoader, FromPython38AnExtensionIgnoresPath) {
  EXPECT_THAT(winning_order({extension, module}),
              ElementsAre("site/pkg", "Python", "added", "Windows/System32"));
}

TEST_F(WindowsLoader, BeforePython38AnExtensionUsesPathAndNotPythonsFolder) {
  python.version = {3, 7, 9};
  EXPECT_EQ(winning_order({extension, module}), altered_order);
}

TEST_F(WindowsLoader, ALoadByNameUsesPathAndIgnoresAddedFolders) {
  EXPECT_THAT(winning_order({native, "dep"}),
              ElementsAre("Python", "Windows/System32", "Windows", "cwd", "path"));
}

TEST_F(WindowsLoader, CtypesIgnoresPathFromPython38) {
  EXPECT_THAT(winning_order({ctypes, "dep.dll"}),
              ElementsAre("Python", "added", "Windows/System32"));
}

TEST_F(WindowsLoader, APreloadFallsBackToPath) {
  EXPECT_THAT(
      winning_order({preload, module}),
      ElementsAre("site/pkg", "Python", "added", "Windows/System32", "Windows", "cwd", "path"));
}

TEST_F(WindowsLoader, CondasPythonAddsItsOwnFolders) {
  host.add_folder("C:/Python/conda-meta");
  EXPECT_THAT(winning_order({extension, module}),
              ElementsAre("site/pkg", "Python", "added", "Python/Library/bin", "Windows/System32"));
}

TEST_F(WindowsLoader, CondasEarlyPython38KeptTheOldSearch) {
  host.add_folder("C:/Python/conda-meta");
  python.version = {3, 8, 8};
  EXPECT_EQ(winning_order({extension, module}), altered_order);
}

TEST_F(WindowsLoader, CondasSwitchAddsPath) {
  host.add_folder("C:/Python/conda-meta");
  host.set("CONDA_DLL_SEARCH_MODIFICATION_ENABLE", "1");
  EXPECT_THAT(winning_order({extension, module}), testing::Contains("path"));
}

TEST_F(WindowsLoader, AMissingLeafHasItsChainItsProviderAndTheCopyOnPath) {
  host.add("C:/site/pkg/DEP.DLL", Pe().needs("middle.dll"));
  host.add("C:/site/pkg/middle.dll", Pe().needs("zlibwapi.dll").needs("dep.dll"));
  host.add("D:/tools/zlibwapi.dll", Pe());
  host.add("D:/tools32/zlibwapi.dll", Pe().x86());
  host.set("PATH", R"(D:\tools32;"D:\tools\")");

  const LoadProblem problem = only_problem();

  EXPECT_EQ(problem.fault, LoadFault::not_found);
  EXPECT_EQ(problem.library, "zlibwapi.dll");
  EXPECT_THAT(problem.chain,
              ElementsAre(module, R"(C:\site\pkg\DEP.DLL)", R"(C:\site\pkg\middle.dll)"));
  EXPECT_THAT(english().render(provider_of(problem)), HasSubstr("zlib"));
  ASSERT_EQ(problem.other_copies.size(), 1U);
  EXPECT_EQ(problem.other_copies[0].path, R"(D:\tools\zlibwapi.dll)");
  EXPECT_EQ(problem.other_copies[0].why, PassedOver::ignored_path);
}

TEST_F(WindowsLoader, AVenvsOwnFolderIsNotTheApplications) {
  host.add("C:/Python/dep.dll", Pe().needs("leaf.dll"));
  host.add("C:/venv/Scripts/leaf.dll", Pe());
  EXPECT_EQ(only_problem().other_copies.at(0).path, R"(C:\venv\Scripts\leaf.dll)");
}

TEST_F(WindowsLoader, ALoadedModuleServesLaterImportsFromAnyFolder) {
  host.add("C:/other/dep.dll", Pe());
  load({ctypes, R"(C:\other\dep.dll)"});
  EXPECT_THAT(load().problems, IsEmpty());
}

TEST_F(WindowsLoader, AFailedOptionalLoadLeavesNothingBehind) {
  host.add("C:/other/dep.dll", Pe().needs("absent.dll"));
  EXPECT_THAT(load({.kind = ctypes, .target = R"(C:\other\dep.dll)", .optional = true}).problems,
              IsEmpty());
  EXPECT_EQ(only_problem().library, "dep.dll");
}

TEST_F(WindowsLoader, KnownDllsApiSetsAndPythonsOwnModulesCannotBeShadowed) {
  host.add(module, Pe().needs("KERNEL32.dll", {"Sleep"})
                       .needs("api-ms-win-crt-heap-l1-1-0.dll", {"free"})
                       .needs("VCRUNTIME140.dll", {"memcpy"}));
  for (const char* name : {"kernel32.dll", "api-ms-win-crt-heap-l1-1-0.dll", "vcruntime140.dll"}) {
    host.add(path::join("C:/site/pkg", name), Pe());
  }

  const LoadPrediction prediction = load();

  EXPECT_THAT(prediction.problems, IsEmpty());
  EXPECT_EQ(prediction.libraries.at(1).search.step, SearchStep::known_dlls);
  EXPECT_EQ(prediction.libraries.at(2).path, R"(C:\Python\vcruntime140.dll)");
}

TEST_F(WindowsLoader, AnAbsentDelayLoadedDllIsListedAndIsNoProblem) {
  host.add(module, Pe().delay_loads("nvcuda.dll", {"cuInit"}));
  const LoadPrediction prediction = load();
  EXPECT_THAT(prediction.problems, IsEmpty());
  EXPECT_EQ(prediction.libraries.at(1).search.step, SearchStep::delay_loaded);
}

TEST_F(WindowsLoader, ACopyThatShadowsIsBlamedForMissingNamesAndOrdinals) {
  host.add(module, Pe().needs("dep.dll", {"old", "new", "#2"}));
  host.add("C:/Python/dep.dll", Pe().exports({"old"}));
  host.add("C:/added/dep.dll", Pe().exports({"old", "new"}));
  host.add("C:/Windows/System32/dep.dll", Pe().exports({"old"}));
  load({add_folder, R"(C:\added)"});

  const LoadProblem problem = only_problem();

  EXPECT_EQ(problem.fault, LoadFault::missing_symbol);
  EXPECT_EQ(problem.path, R"(C:\Python\dep.dll)");
  EXPECT_THAT(problem.symbols, ElementsAre("new", "#2"));
  ASSERT_EQ(problem.other_copies.size(), 1U);
  EXPECT_EQ(problem.other_copies[0].path, R"(C:\added\dep.dll)");
}

TEST_F(WindowsLoader, ForwardersAreFollowedAndALoopEnds) {
  host.add(module, Pe().needs("dep.dll", {"fine", "lost", "loop"}));
  host.add(
      "C:/site/pkg/dep.dll",
      Pe().forwards("fine", "real.#1").forwards("lost", "real.f").forwards("loop", "dep.loop"));
  host.add("C:/site/pkg/real.dll", Pe().exports({"g"}));
  EXPECT_THAT(only_problem().symbols, ElementsAre("lost", "loop"));
}

TEST_F(WindowsLoader, A32BitCopyIsTheErrorOnlyWhereNoOtherIsFound) {
  host.add("C:/site/pkg/dep.dll", Pe().x86());
  const LoadProblem problem = only_problem();
  EXPECT_EQ(problem.fault, LoadFault::wrong_machine);
  EXPECT_THAT(problem.detail, HasSubstr("32-bit x86"));

  host.add("C:/Python/dep.dll", Pe());
  loader.reset();
  EXPECT_THAT(load().problems, IsEmpty());
}

TEST_F(WindowsLoader, ATruncatedCopyStopsTheSearch) {
  host.add("C:/site/pkg/dep.dll", Pe().bytes().substr(0, 514));
  host.add("C:/Python/dep.dll", Pe());
  EXPECT_EQ(only_problem().fault, LoadFault::damaged);
}

TEST_F(WindowsLoader, AnotherPythonsDllIsRefusedEvenWhereItIsFound) {
  host.add(module, Pe().needs("python39.dll").needs("python310.dll").needs("python3.dll"));
  host.add("C:/Windows/System32/python39.dll", Pe());
  EXPECT_EQ(only_problem().library, "python39.dll");
}

TEST_F(WindowsLoader, WinesOwnDllsAreNeverBlamed) {
  host.add("C:/Windows/System32/kernel32.dll", Pe().from_wine());
  host.add("C:/Windows/System32/msvcp140.dll", Pe().from_wine());
  host.add(module,
           Pe().needs("kernel32.dll", {"New"}).needs("msvcp140.dll", {"f"}).needs("icu.dll"));
  EXPECT_THAT(load().problems, IsEmpty());
}

TEST_F(WindowsLoader, ARealSystem32IsCheckedForTheRuntimeAndForExports) {
  host.add(module, Pe().needs("kernel32.dll", {"New"}).needs("msvcp140.dll"));
  const auto problems = load().problems;
  EXPECT_THAT(problems.at(0).symbols, ElementsAre("New"));
  EXPECT_THAT(english().render(provider_of(problems.at(1))), HasSubstr("Redistributable"));
}

TEST(WindowsLoaderOnADisk, TakesTheToolkitToBeOnPath) {
  FakeHost disk(Os::windows);
  disk.add("C:/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v11.8/bin/cublas64_11.dll", Pe());
  EXPECT_THAT(make_windows_loader(disk, nullptr)->load({native, "cublas64_11.dll"}).problems,
              IsEmpty());
}

TEST(WindowsLoaderOnLinux, IgnoresCaseAndTakesWindowsOnTrust) {
  FakeHost host;
  host.add("/pkg/ext.pyd",
           Pe().needs("DEP.dll").needs("USER32.dll").needs("MSVCP140.dll").needs("python310.dll"));
  host.add("/pkg/Dep.DLL", Pe());

  const auto prediction = make_windows_loader(host, nullptr)->load({extension, "/pkg/ext.pyd"});

  EXPECT_THAT(prediction.problems, IsEmpty());
  EXPECT_EQ(prediction.libraries.at(1).path, "/pkg/Dep.DLL");
  EXPECT_EQ(prediction.libraries.at(2).search.step, SearchStep::part_of_windows);
  EXPECT_EQ(prediction.libraries.at(3).search.step, SearchStep::no_system32);
}

TEST_F(WindowsLoader, TheStoresPythonDoesNotSearchPath) {
  host.add("C:/path/dep.dll", Pe());
  host.set("PATH", R"(C:\path)");
  EXPECT_THAT(load({native, "dep.dll"}).problems, IsEmpty());

  python.base_interpreter =
      R"(C:\WindowsApps\PythonSoftwareFoundation.Python.3.11_x64__a\python.exe)";
  loader.reset();

  const auto problems = load({native, "dep.dll"}).problems;
  ASSERT_EQ(problems.size(), 1U);
  EXPECT_EQ(problems[0].other_copies.at(0).why, PassedOver::ignored_path);
}

}  // namespace
}  // namespace gpuvet

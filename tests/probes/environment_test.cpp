#include "probes/python/environment.h"

#include <gmock/gmock.h>

#include "probes/python/installations.h"
#include "probes/python/ownership.h"
#include "probes/python/packages.h"
#include "probes/python/search_path.h"
#include "tests/support/elf_builder.h"
#include "tests/support/fake_windows.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Environment : testing::Test {
  FakeHost host;

  void add_python(const std::string& prefix, const std::string& lib = "lib") {
    host.add(prefix + "/bin/python3.11", Elf{.is_program = true}.bytes());
    host.add_link(prefix + "/bin/python", "python3.11");
    host.add(prefix + "/" + lib + "/python3.11/os.py");
    host.add_folder(prefix + "/" + lib + "/python3.11/site-packages");
  }
  Result<PythonEnvironment> read(const std::string& path) {
    const auto interpreter = named_interpreter(host, path);
    return interpreter ? read_environment(host, *interpreter) : interpreter.error();
  }
  text::Strings sites(const std::string& path) {
    text::Strings folders;
    for (const auto& folder : (*read(path)).search_path) {
      if (folder.source != FolderSource::standard_library) folders.push_back(folder.path);
    }
    return folders;
  }
};

TEST_F(Environment, FedoraKeepsPackagesInLib64AndUnderLocal) {
  add_python("/usr", "lib64");
  host.add("/usr/lib64/python3.11/site.py", "if 'RPM_BUILD_ROOT' not in os.environ:");
  host.add_folder("/usr/local/lib64/python3.11/site-packages");
  host.add_folder("/usr/lib/python3.11/site-packages");

  EXPECT_THAT(sites("/usr/bin/python"), ElementsAre("/usr/local/lib64/python3.11/site-packages",
                                                    "/usr/lib64/python3.11/site-packages",
                                                    "/usr/lib/python3.11/site-packages"));
}

TEST_F(Environment, AVenvWhoseBaseIsGoneSaysSo) {
  host.add("/v/pyvenv.cfg", "home = /gone/bin\n");
  host.add_link("/v/bin/python", "/gone/bin/python3");

  EXPECT_THAT(read("/v").error().message, HasSubstr("a Python that is no longer there"));
}

TEST_F(Environment, AStandardLibraryWithoutAVersionInItsNameIsPassedOver) {
  host.add("/odd/bin/python", Elf{.is_program = true}.bytes());
  host.add("/odd/lib/python3.bak/os.py");
  EXPECT_THAT(read("/odd").error().message, HasSubstr("has no standard library"));
}

TEST_F(Environment, APyenvShimIsFollowedToTheNearestVersionFile) {
  host.add("/pyenv/shims/python", "#!/usr/bin/env bash\nexec pyenv exec python\n");
  host.add("/pyenv/version", "3.11.2\n");
  add_python("/pyenv/versions/3.11.2");
  add_python("/pyenv/versions/3.11.10");
  host.set("PATH", "/pyenv/shims");
  EXPECT_EQ((*active_interpreter(host))->path, "/pyenv/versions/3.11.2/bin/python");

  host.add("/.python-version", "3.11\n");
  EXPECT_EQ((*active_interpreter(host))->path, "/pyenv/versions/3.11.10/bin/python");
}

TEST_F(Environment, AnotherWrapperIsNotGuessedAtAndNoPythonIsNoError) {
  EXPECT_FALSE(active_interpreter(host)->has_value());

  host.add("/shims/python", "#!/bin/sh\n");
  host.set("PATH", "/shims");
  EXPECT_THAT(active_interpreter(host).error().message, HasSubstr("is a script"));
}

TEST_F(Environment, ALeftoverFolderDoesNotHideARealPackage) {
  add_python("/usr");
  host.add_folder("/extra/torch/lib");
  host.add("/usr/lib/python3.11/site-packages/torch/__init__.py");
  host.set("PYTHONPATH", "/extra");

  EXPECT_THAT(locate_module(host, *read("/usr"), "torch"),
              ElementsAre("/usr/lib/python3.11/site-packages/torch"));
}

TEST_F(Environment, OwnersComeFromRecordAndCondaMetaInAnySpelling) {
  add_python("/env");
  const std::string site = "/env/lib/python3.11/site-packages";
  host.add(site + "/My_Ext-1.0+cu12.dist-info/INSTALLER", "pip\r\n");
  host.add(site + "/My_Ext-1.0+cu12.dist-info/RECORD",
           "\xEF\xBB\xBF\"a,b/libq.so.1\",sha256=x,1\r\nx.py,,\r\n");
  host.add(site + "/torch-2.5.1.dist-info/INSTALLER", "conda");
  host.add(site + "/~orch-2.4.0.dist-info/INSTALLER", "pip");
  host.add("/env/conda-meta/cuda-cudart-12.9.79-h58_0.json",
           R"({"channel": "https://example.org/conda-forge/linux-64",
               "files": ["include/x.h", "lib/libcudart.so.12", "lib/lib\u6df1.so"], "z": "libno.so"})");
  for (const char* name : {"libcudart.so.12", "lib深.so", "libno.so"})
    host.add("/env/lib/" + std::string(name));
  host.add(site + "/a,b/libq.so.1");

  const PythonEnvironment python = *read("/env");
  const Ownership ownership(host, &python);

  EXPECT_EQ(python.kind, EnvironmentKind::conda);
  ASSERT_EQ(python.packages.size(), 2);
  EXPECT_EQ(ownership.owner_of(site + "/a,b/libq.so.1")->name, "my-ext");
  EXPECT_EQ(ownership.owner_of("/env/lib/libcudart.so.12")->channel, "conda-forge");
  EXPECT_EQ(ownership.owner_of("/env/lib/lib深.so")->name, "cuda-cudart");
  EXPECT_EQ(ownership.owner_of("/env/lib/libno.so"), nullptr);
}

TEST(WindowsEnvironment, AVenvWhoseBaseIsGoneSaysSoUnlessItIsOnADisk) {
  const auto read_venv = [](FakeHost& host) {
    host.add("C:/v/pyvenv.cfg", "home = D:\\Gone\nversion_info = 3.10.4\n");
    host.add("C:/v/Scripts/python.exe", Pe().program());
    return read_layout(host, {R"(C:\v\Scripts\python.exe)"});
  };
  FakeWindows running;
  EXPECT_THAT(read_venv(running).error().message,
              HasSubstr(R"(D:\Gone\python.exe, a Python that is no longer there)"));
  FakeHost disk(Os::windows);
  EXPECT_EQ(read_venv(disk)->version, (Version{3, 10}));
}

TEST(WindowsEnvironment, TheStoresPlaceholderIsNotListedAsAPython) {
  FakeWindows host;
  host.add("C:/Apps/AppInstallerPythonRedirector.exe", Pe().program());
  host.add_link("C:/Aliases/python.exe", R"(C:\Apps\AppInstallerPythonRedirector.exe)");
  host.add("C:/Python/python.exe", Pe().program());
  host.set("PATH", R"(C:\Aliases;C:\Python)");
  const auto all = all_interpreters(host, {});
  ASSERT_EQ(all.size(), 1);
  EXPECT_EQ(all[0].path, R"(C:\Python\python.exe)");
}

TEST(LibraryName, IsToldFromItsNeighbours) {
  for (const char* name :
       {"a/libx.so", "libx.so.1", "libx.so.12.9.2", "x.dll", "_C.cp38-win_amd64.pyd"}) {
    EXPECT_TRUE(is_library_name(name)) << name;
  }
  for (const char* name : {"x.sol", "libx.so.1.hmac", "libx.a", "1.2", "", "x.so.py"}) {
    EXPECT_FALSE(is_library_name(name)) << name;
  }
}

}  // namespace
}  // namespace gpuvet

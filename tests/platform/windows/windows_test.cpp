// What only the Windows twin has to get right.

#include <gmock/gmock.h>

#include "core/base/path.h"
#include "platform/files/save_file.h"
#include "platform/host.h"
#include "platform/processes/process.h"
#include "platform/windows/win32.h"
#include "platform/windows_system.h"
#include "tests/platform/scratch.h"

namespace gpuvet {
namespace {

const Host& host = real_host();

TEST(Windows, PathsLongerThanMaxPathWork) {
  const Scratch scratch;
  const std::string name(200, 'n');
  const text::Strings folders{scratch / name, scratch / (name + "/" + name)};
  for (const auto& folder : folders) {
    ASSERT_NE(::CreateDirectoryW(system_path(folder).c_str(), nullptr), 0) << error_text();
  }
  const std::string file = folders[1] + "/file.txt";

  EXPECT_TRUE(system_path(file).starts_with(LR"(\\?\)"));
  ASSERT_TRUE(save_file(file, "deep"));
  EXPECT_EQ(*host.read(file), "deep");
  EXPECT_THAT(host.list(folders[1]), testing::ElementsAre("file.txt"));
  EXPECT_EQ(host.real_path(file), folders[1] + "\\file.txt");

  ::DeleteFileW(system_path(file).c_str());
  ::RemoveDirectoryW(system_path(folders[1]).c_str());
  ::RemoveDirectoryW(system_path(folders[0]).c_str());
}

TEST(Windows, ALongNetworkPathKeepsItsShare) {
  const std::string path = R"(\\server\share\)" + std::string(250, 'n');
  EXPECT_TRUE(system_path(path).starts_with(LR"(\\?\UNC\server\share\)"));
  EXPECT_EQ(without_long_prefix(to_utf8(system_path(path))), path);
}

TEST(Windows, AVariableIsReplacedWhateverItsCase) {
  ::SetEnvironmentVariableW(L"Mixed_Case", L"inherited");
  std::string seen;
  run_process({.arguments = {test_child(), "variable", "mixed_case"},
               .variables = {{"MIXED_CASE", "changed"}},
               .on_stdout = [&](std::string_view chunk) { return !(seen += chunk).empty(); }});
  EXPECT_EQ(seen, "changed");
}

TEST(Windows, ALoaderFailureIsNamedAndMinusOneIsAnOrdinaryExit) {
  const auto exit_with = [](unsigned status) {
    return run_process({{test_child(), "exit", std::to_string(static_cast<int>(status))}});
  };
  EXPECT_EQ(exit_with(0xC0000135).detail, "a missing DLL (0xC0000135)");
  EXPECT_EQ(exit_with(0xFFFFFFFF).ending, Ending::exited);
}

TEST(Windows, AConsoleShowsTheRightCharactersInCodePage936) {
  std::string shown;
  run_process(
      {.arguments = {path::join(path::parent(test_child()), "console_child.exe"), "深度 é█"},
       .on_stdout = [&](std::string_view chunk) { return !(shown += chunk).empty(); }});
  EXPECT_EQ(text::trim(shown), "深度 é█");
}

TEST(Windows, TheRegistryGivesTextNumbersListsAndSubkeys) {
  const WindowsSystem& system = *host.windows_system();
  const std::string version = R"(HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion)";
  const std::string control = R"(HKLM\SYSTEM\CurrentControlSet\Control)";

  EXPECT_THAT(*system.registry_value(version, "ProductName"), testing::HasSubstr("Windows"));
  EXPECT_EQ(system.registry_value(version, "CurrentMajorVersionNumber"), "10");
  EXPECT_THAT(text::split(*system.registry_value(control + "\\ServiceGroupOrder", "List"), "\n"),
              testing::Contains("TDI"));
  EXPECT_THAT(system.registry_subkeys(control), testing::Contains("Session Manager"));
  EXPECT_EQ(system.registry_value(version, "absent"), std::nullopt);
  EXPECT_EQ(system.registry_value(version + "\\absent", ""), std::nullopt);
}

TEST(Windows, TheFirstAncestorOfAChildIsThisProgram) {
  std::string seen;
  run_process({.arguments = {test_child(), "parent"},
               .on_stdout = [&](std::string_view chunk) { return !(seen += chunk).empty(); }});
  EXPECT_EQ(seen, path::filename(own_executable()));
}

TEST(Windows, TextInTheCodePageBecomesUtf8) {
  const WindowsSystem& windows = *host.windows_system();
  const std::map<int, std::string> meanings{{936, "a深度"}, {1252, "aÉî¶È"}};
  const auto meaning = meanings.find(windows.status().code_page);
  if (meaning == meanings.end()) GTEST_SKIP() << "this code page is neither 936 nor 1252";
  EXPECT_EQ(windows.from_code_page("a\xc9\xee\xb6\xc8"), meaning->second);
  EXPECT_EQ(windows.from_code_page(""), "");
}

TEST(Windows, TheStatusHasMemoryAndACodePage) {
  const SystemStatus status = host.windows_system()->status();
  EXPECT_GT(status.available_memory_bytes, 0U);
  EXPECT_GE(status.memory_bytes, status.available_memory_bytes);
  EXPECT_GE(status.commit_limit_bytes, status.commit_available_bytes);
  EXPECT_GT(status.code_page, 0);
}

}  // namespace
}  // namespace gpuvet

// What both twins of the platform layer promise.

#include <gmock/gmock.h>

#include <chrono>
#include <fstream>
#include <iterator>
#include <thread>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "platform/files/save_file.h"
#include "platform/hardware/cpu.h"
#include "platform/host.h"
#include "platform/processes/process.h"
#include "platform/shared_library.h"
#include "tests/platform/scratch.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Host& host = real_host();
const bool on_windows = host.os() == Os::windows;
const std::string null_device = on_windows ? "NUL" : "/dev/null";

TEST(RealHost, ReadsMapsAndListsFilesWithAnyName) {
  const Scratch scratch;
  const std::string content("one\r\n\0\x1a two", 11);
  const std::string file = scratch.add("模型.txt", content);
  scratch.add_folder("a folder");

  EXPECT_EQ(host.stat(file).size, content.size());
  EXPECT_EQ(*host.read(file), content);
  EXPECT_EQ(host.map(file)->bytes, content);
  EXPECT_TRUE(host.can_write(file));
  EXPECT_THAT(host.list(scratch.folder()), ElementsAre("a folder", "模型.txt"));
}

TEST(RealHost, MapsAnEmptyFile) {
  const Scratch scratch;
  EXPECT_THAT(host.map(scratch.add("empty", ""))->bytes, IsEmpty());
}

TEST(RealHost, ReadsOnlyRegularFiles) {
  const Scratch scratch;
  EXPECT_EQ(host.stat(scratch.folder()).kind, FileKind::folder);
  EXPECT_EQ(host.stat(null_device).kind, FileKind::special);
  EXPECT_EQ(host.stat(scratch / "absent").kind, FileKind::missing);
  EXPECT_EQ(host.stat("").kind, FileKind::missing);
  EXPECT_EQ(host.read(scratch.folder()).error().message, "it is not a regular file");
  EXPECT_EQ(host.map(null_device).error().message, "it is not a regular file");
  EXPECT_FALSE(host.read(scratch / "absent"));
  EXPECT_THAT(host.list(scratch / "absent"), IsEmpty());
  EXPECT_THAT(host.list(""), IsEmpty());
}

TEST(RealHost, KnowsTwoNamesOfOneFile) {
  const Scratch scratch;
  const std::string file = scratch.add("a/file", "same");
  const std::string roundabout = scratch / "a/../a/./file";

  EXPECT_TRUE(host.same_file(file, roundabout));
  EXPECT_FALSE(host.same_file(file, scratch.add("a/twin", "same")));
  EXPECT_EQ(host.real_path(roundabout), host.real_path(file));
  EXPECT_EQ(host.real_path(scratch / "absent"), scratch / "absent");
  EXPECT_TRUE(host.same_file(host.working_folder(), "."));
}

TEST(SaveFile, ReplacesAFileAndLeavesNoDraft) {
  const Scratch scratch;
  const std::string file = scratch.add("report.html", "a longer, earlier report");

  ASSERT_TRUE(save_file(file, "new"));

  EXPECT_EQ(*host.read(file), "new");
  EXPECT_THAT(host.list(scratch.folder()), ElementsAre("report.html"));
}

TEST(SaveFile, WritesToADeviceAndRefusesAFolder) {
  const Scratch scratch;
  EXPECT_TRUE(save_file(null_device, "text"));
  EXPECT_FALSE(save_file(scratch.add_folder("taken"), "text"));
  EXPECT_FALSE(save_file(scratch / "absent/report.html", "text"));
  EXPECT_THAT(host.list(scratch.folder()), ElementsAre("taken"));
}

struct Finished {
  ProcessResult result;
  std::string out;
  std::string err;
};

Finished run_child(ProcessRequest request) {
  Finished finished;
  request.arguments.insert(request.arguments.begin(), test_child());
  request.on_stdout = [&](std::string_view chunk) {
    finished.out += chunk;
    return false;
  };
  request.on_stderr = [&](std::string_view chunk) { finished.err += chunk; };
  finished.result = run_process(request);
  return finished;
}

TEST(Process, ArgumentsArriveUnchanged) {
  const text::Strings words{"arguments", "",          "two words", R"(say "hi")", R"(C:\a b\)",
                            R"(\\"\)",   "深度 学习", "%PATH% $x", "a\tb\nc"};
  EXPECT_EQ(run_child({words}).out, text::join(words, "|"));
}

TEST(Process, VariablesAreInheritedChangedAndRemoved) {
  EXPECT_EQ(run_child({{"variable", "PATH"}}).out, host.variable("PATH"));
  EXPECT_EQ(run_child({{"variable", "NEW"}, {{"NEW", "值=1"}}}).out, "值=1");
  EXPECT_EQ(run_child({{"variable", "NEW"}, {{"NEW", ""}}}).out, "");
  EXPECT_EQ(run_child({{"variable", "NEW"}, {{"NEW", std::nullopt}}}).out, "unset");
}

TEST(Process, InputLargerThanAPipeComesBackWhole) {
  std::string input;
  for (int line = 0; line < 100000; ++line) input += std::to_string(line) + "\n";
  EXPECT_TRUE(run_child({.arguments = {"copy"}, .input = input}).out == input);
}

TEST(Process, AChildThatIgnoresItsInputStillEnds) {
  const auto child = run_child({.arguments = {"complain"}, .input = std::string(1 << 20, 'x')});
  EXPECT_EQ(child.result.ending, Ending::exited);
  EXPECT_EQ(child.out, "");
  EXPECT_EQ(child.err, "complaint");
}

TEST(Process, AnExitACrashAHangAndAFailedStartAreToldApart) {
  const ProcessResult exited = run_child({{"exit", "7"}}).result;
  EXPECT_EQ(exited.ending, Ending::exited);
  EXPECT_EQ(exited.exit_code, 7);

  const ProcessResult crashed = run_child({{"crash"}}).result;
  EXPECT_EQ(crashed.ending, Ending::crashed);
  EXPECT_EQ(crashed.detail, on_windows ? "an access violation (0xC0000005)" : "SIGSEGV");

  EXPECT_EQ(run_child({.arguments = {"hang"}, .timeout_seconds = 0.2}).result.ending,
            Ending::timed_out);

  const ProcessResult absent = run_process({{test_child() + ".absent"}});
  EXPECT_EQ(absent.ending, Ending::not_started);
  EXPECT_THAT(absent.detail, HasSubstr(on_windows ? "(error 2)" : "No such file"));
}

TEST(Process, AChildDoesNotOutliveItsParent) {
  const Scratch scratch;
  const std::string heartbeat = scratch / "heartbeat";
  const auto after_a_pause = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    return *host.read(heartbeat);
  };

  ASSERT_EQ(run_child({{"delegate", heartbeat}}).result.ending, Ending::exited);

  const std::string last_beat = after_a_pause();
  EXPECT_EQ(after_a_pause(), last_beat);
}

TEST(SharedLibrary, LoadsFromAFolderWithAnyNameAndBindsFunctions) {
  const Scratch scratch;
  const auto library =
      SharedLibrary::open(scratch.add(path::filename(test_library()), *host.read(test_library())));
  ASSERT_TRUE(library) << library.error().message;
  int (*function)(int) = nullptr;

  ASSERT_TRUE(library->bind("add_one", function));
  EXPECT_EQ(function(41), 42);
  EXPECT_FALSE(library->bind("absent", function));
}

TEST(SharedLibrary, AFailureNamesTheFile) {
  const Scratch scratch;
  for (const auto& file : {scratch / "absent.dll", scratch.add("text.dll", "not a library")}) {
    EXPECT_THAT(SharedLibrary::open(file).error().message, HasSubstr(file));
  }
}

TEST(Cpu, HasANameTheBaselineInstructionsAndCores) {
  const Cpu cpu = detect_cpu();
  EXPECT_THAT(cpu.name, testing::Not(IsEmpty()));
  EXPECT_TRUE(has(cpu.instructions, "sse2"));
  EXPECT_GE(cpu.usable_cores, 1);
  EXPECT_LE(cpu.usable_cores, cpu.logical_cores);
}

TEST(Cpu, HasAHypervisorWhereLinuxListsOne) {
  if (on_windows) GTEST_SKIP() << "only Linux lists it";
  std::ifstream cpuinfo("/proc/cpuinfo");
  const text::Strings words(std::istream_iterator<std::string>{cpuinfo}, {});
  ASSERT_TRUE(has(words, "flags"));
  EXPECT_EQ(has_hypervisor(), has(words, "hypervisor"));
}

}  // namespace
}  // namespace gpuvet

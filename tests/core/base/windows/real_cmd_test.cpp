#include <gmock/gmock.h>

#include "core/base/lists.h"
#include "core/base/shell.h"
#include "platform/console.h"
#include "platform/host.h"
#include "platform/processes/process.h"
#include "tests/core/base/awkward_words.h"

namespace gpuvet {
namespace {

std::string bracketed(const text::Strings& words) { return "[" + text::join(words, "][") + "]"; }

// cmd is made to start this same test again, which then only prints its arguments.
TEST(RealCmd, PassesEveryWordToAProgram) {
  if (real_host().variable("GPUVET_PRINT_ARGUMENTS")) {
    exit_now(write_stream(Stream::out, bracketed(testing::internal::GetArgvs())) ? 0 : 1);
  }
  text::Strings command{own_executable(), "--gtest_filter=RealCmd.*"};
  append(command, awkward_words);
  std::string printed;
  run_process({.arguments = {real_host().variable("ComSpec").value(), "/d", "/q"},
               .variables = {{"GPUVET_PRINT_ARGUMENTS", "1"}},
               .input = shell::command(Shell::cmd, command) + "\r\nexit\r\n",
               .on_stdout = [&printed](std::string_view more) {
                 printed += more;
                 return false;
               }});
  EXPECT_THAT(printed, testing::HasSubstr(bracketed(awkward_words)));
}

}  // namespace
}  // namespace gpuvet

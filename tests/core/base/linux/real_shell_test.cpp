#include <gtest/gtest.h>

#include "core/base/lists.h"
#include "core/base/shell.h"
#include "platform/processes/process.h"
#include "tests/core/base/awkward_words.h"

namespace gpuvet {
namespace {

std::string printed_by(const std::string& interpreter, const std::string& script) {
  std::string printed;
  run_process({.arguments = {"/usr/bin/env", interpreter, "-c", script},
               .variables = {{"PYTHONUTF8", "1"}},
               .on_stdout = [&printed](std::string_view more) {
                 printed += more;
                 return false;
               }});
  return printed;
}

text::Strings words_to_try() {
  text::Strings words = awkward_words;
  append(words, {"显卡", "two\nlines", "tab\t\x1b[31m", "'''", "\\"});
  return words;
}

TEST(RealShell, BashAndShReadEveryWordBack) {
  text::Strings command{"printf", "[%s]"};
  append(command, words_to_try());
  for (const auto* interpreter : {"bash", "sh"}) {
    EXPECT_EQ(printed_by(interpreter, shell::command(Shell::posix, command)),
              "[" + text::join(words_to_try(), "][") + "]");
  }
}

TEST(RealShell, PythonReadsEveryLiteralBack) {
  std::string script;
  for (const auto& word : words_to_try()) script += "print(" + shell::python_literal(word) + ")\n";
  EXPECT_EQ(printed_by("python3", script), text::join(words_to_try(), "\n") + "\n");
}

}  // namespace
}  // namespace gpuvet

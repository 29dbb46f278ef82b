#include "core/base/shell.h"

#include <gtest/gtest.h>

namespace gpuvet::shell {
namespace {

TEST(Shell, PlainWordsStayBare) {
  EXPECT_EQ(command(Shell::posix, {"/env/bin/pip", "install", "torch==2.5.1+cu124"}),
            "/env/bin/pip install torch==2.5.1+cu124");
  EXPECT_EQ(command(Shell::cmd, {R"(C:\env\python.exe)", "-m"}), R"(C:\env\python.exe -m)");
}

TEST(Shell, AVersionRangeIsNoRedirection) {
  EXPECT_EQ(quote(Shell::posix, "numpy<2"), "'numpy<2'");
  EXPECT_EQ(quote(Shell::cmd, "numpy<2"), "\"numpy<2\"");
  EXPECT_EQ(quote(Shell::powershell, "numpy<2"), "'numpy<2'");
}

TEST(Shell, PowerShellCallsAQuotedProgramAndDoublesQuotes) {
  EXPECT_EQ(command(Shell::powershell, {R"(C:\a b\python.exe)", "it's $x", "it\u2019s"}),
            "& 'C:\\a b\\python.exe' 'it''s $x' 'it\u2019\u2019s'");
}

TEST(Shell, PythonLiteralsAreRawWhereTheyCanBe) {
  EXPECT_EQ(python_literal("/env/显卡"), "\"/env/显卡\"");
  EXPECT_EQ(python_literal(R"(D:\new)"), R"(r"D:\new")");
  EXPECT_EQ(python_literal(R"(D:\)"), R"("D:\x5c")");
  EXPECT_EQ(python_literal("a\"\n"), R"("a\x22\x0a")");
}

}  // namespace
}  // namespace gpuvet::shell

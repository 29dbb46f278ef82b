#include "catalog/failure.h"

#include <gmock/gmock.h>

namespace gpuvet {
namespace {

std::string read(const std::string& error, const std::string& traceback = "",
                 const std::string& printed = "") {
  const auto failure = failure_of({.worker = {.errors = printed},
                                   .steps = {{StepKind::import, Outcome::failed, error}},
                                   .traceback = traceback});
  return name_of(failure->kind) + ": " + text::join(failure->objects, " ");
}

TEST(Failure, HasItsKindAndWhatItNames) {
  EXPECT_EQ(read("ImportError: libcudnn.so.9: cannot open shared object file"),
            "missing-library: libcudnn");
  EXPECT_EQ(read("ImportError: /a b/_C.so: undefined symbol: _ZN3c10f, version X"),
            "missing-symbol: _zn3c10f _c");
  EXPECT_EQ(read("ModuleNotFoundError: No module named 'torch._C'"), "missing-module: _c");
  EXPECT_EQ(read("ImportError: cannot import name 'x' from 'PIL.Image' (/a.py)"),
            "missing-name: x pil image");
  EXPECT_EQ(read("RuntimeError: operator torchvision::nms does not exist"),
            "missing-operator: torchvision");
  EXPECT_EQ(read("CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate"), "out-of-memory: ");
  EXPECT_EQ(read("KeyError: 3"), "other: ");
}

TEST(Failure, WindowsErrorsAreReadByTheirNumberInAnyLanguage) {
  EXPECT_EQ(
      read(R"(OSError: [WinError 126] 找不到指定的模块。 Error loading "C:\张 三\FBGEMM.dll")"),
      "missing-library: fbgemm");
  EXPECT_EQ(
      read(
          R"(DLL load failed while importing libtriton: 找不到 [WinError 127] in C:\a\libtriton.pyd)"),
      "missing-symbol: libtriton");
}

TEST(Failure, AWrappedErrorIsReadFromTheTracebackAndAWarningIsNot) {
  const std::string loaders = "libx.so: undefined symbol: f";
  EXPECT_EQ(read("ImportError: see above", loaders), "missing-symbol: f libx");
  EXPECT_EQ(read("ImportError: see above", "", loaders), "other: ");
  EXPECT_EQ(read("ImportError: see above", "", "_ARRAY_API not found"), "numpy-1: ");
  EXPECT_EQ(read("No module named 'sympy'", "", "_ARRAY_API not found"), "missing-module: sympy");
}

TEST(Failure, ARunThatPassedHasNone) {
  FrameworkRun run{.steps = {{StepKind::import, Outcome::passed}}};
  EXPECT_FALSE(failure_of(run));
  run.gpu_available = false;
  EXPECT_EQ(failure_of(run)->kind, Signature::no_gpu);
}

}  // namespace
}  // namespace gpuvet

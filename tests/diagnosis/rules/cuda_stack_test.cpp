#include <gmock/gmock.h>

#include "core/base/text.h"
#include "tests/support/diagnosed.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A recorded machine with a working driver and a CUDA 12.4 build, judged from its files.
struct CudaStack : testing::Test {
  Record record = record_of(
      {.machine = Machine{.adapters = {{.vendor_id = Adapter::nvidia, .driver = "nvidia"}}},
       .python = PythonEnvironment{.interpreter = "/env/bin/python"},
       .frameworks = {{.name = "PyTorch",
                       .module = "torch",
                       .version = "2.5.1",
                       .location = "/env/torch",
                       .build = Build::cuda,
                       .cuda_version = Version{12, 4},
                       .cudnn_version = Version{9, 1, 0}}}},
      "check");
  Framework& torch = record.frameworks[0];

  CudaStack() { set_driver("550.54.14"); }
  void set_driver(const char* release) {
    record.machine->driver = {
        .kernel_version = Version::parse(release),
        .has_device_files = true,
        .cuda = {.path = "/lib/libcuda.so.1", .file_version = Version::parse(release)}};
  }
  void loads(const std::string& name, const char* version, const std::string& folder = "/env/lib",
             const std::string& package = "") {
    torch.on_import.libraries.push_back(
        {.name = name,
         .path = folder + "/" + name,
         .search = {folder == "/old" ? SearchStep::ld_library_path : SearchStep::rpath},
         .package = package,
         .version = Version::parse(version)});
  }
  text::Strings ids() {
    judge_files(record);
    return ids_of(record.findings);
  }
};

TEST_F(CudaStack, ADriverOfTheSameMajorVersionServesFromItsFloorUp) {
  set_driver("525.60.13");
  EXPECT_THAT(ids(), IsEmpty());
  EXPECT_EQ(record.verdict.status, VerdictStatus::gpu_expected);

  set_driver("470.256.02");
  ASSERT_THAT(ids(), ElementsAre("driver-too-old"));
  EXPECT_THAT(record.findings[0].fix, HasSubstr("update the driver to 525.60.13 or newer"));
  EXPECT_THAT(record.findings[0].stops, ElementsAre("PyTorch"));
  EXPECT_EQ(record.verdict.status, VerdictStatus::broken);
}

TEST_F(CudaStack, AnOldDriverIsOneErrorWithTheHighestFloorOfAllPackages) {
  record.frameworks.push_back({.name = "JAX",
                               .module = "jax",
                               .location = "/env/jax",
                               .build = Build::cuda,
                               .cuda_version = Version{13}});
  set_driver("470.256.02");
  ASSERT_THAT(ids(), ElementsAre("driver-too-old"));
  EXPECT_EQ(record.findings[0].fix, "update the driver to 580 or newer");
  EXPECT_THAT(record.findings[0].stops, ElementsAre("PyTorch", "JAX"));

  set_driver("550.54.14");
  ASSERT_THAT(ids(), ElementsAre("driver-too-old"));
  EXPECT_THAT(record.findings[0].stops, ElementsAre("JAX"));
  set_driver("580.65.06");
  EXPECT_THAT(ids(), IsEmpty());
}

TEST_F(CudaStack, ADriverTooOldForTheGpuAndForCudaIsOneErrorWithOneFloor) {
  record.machine->adapters[0].name = "RTX 5090";
  for (const auto& [cuda, floor] :
       {std::pair(Version{12, 8}, "570"), std::pair(Version{13}, "580")}) {
    torch.cuda_version = cuda;
    set_driver("470.256.02");
    ASSERT_THAT(ids(), ElementsAre("driver-too-old-for-gpu"));
    EXPECT_EQ(record.findings[0].fix, std::string("update the driver to ") + floor + " or newer");
    EXPECT_THAT(record.findings[0].stops, ElementsAre("PyTorch"));
    set_driver((std::string(floor) + ".65.06").c_str());
    EXPECT_THAT(ids(), IsEmpty());
  }
}

TEST_F(CudaStack, TheOldCardOfTwoIsNamedAndTheOtherIsNotBlamed) {
  DriverAnswer& answer = record.machine->driver.cuda.answer;
  answer = {.status = 0,
            .gpus = {{.index = 0, .name = "RTX 4090", .compute_capability = {8, 9}},
                     {.index = 1, .name = "GTX 1060", .compute_capability = {6, 1}}},
            .worker = {.outcome = Outcome::passed}};
  torch.run = {.worker = {.outcome = Outcome::passed},
               .steps = {{StepKind::import, Outcome::passed},
                         {StepKind::tensor, Outcome::failed, "no kernel image"}},
               .gpus = {{0, "RTX 4090", Outcome::passed}, {1, "GTX 1060", Outcome::failed}}};
  ASSERT_THAT(ids(), ElementsAre("no-kernel-image"));
  EXPECT_THAT(record.findings[0].summary, HasSubstr("lacks a kernel for GTX 1060 (sm_61)"));

  // The files are wrong about the card that works.
  loads("libtorch_cuda.so", "1", "/env/torch/lib");
  record.gpu_code = {{.path = "/env/torch/lib/libtorch_cuda.so",
                      .cubins = {"sm_90"},
                      .groups = {{.cubins = {"sm_90"}, .fatbins = 1, .bytes = 1}}}};
  ASSERT_THAT(ids(), ElementsAre("no-kernel-image", "prediction-overruled"));
  EXPECT_THAT(record.findings[0].summary, HasSubstr("no code for GTX 1060 (sm_61)"));
  EXPECT_THAT(record.findings[0].fix, HasSubstr("export CUDA_VISIBLE_DEVICES=0"));
}

TEST_F(CudaStack, BeforeCuda11EachMinorVersionNeedsItsOwnDriver) {
  torch.cuda_version = {10, 2};
  set_driver("440.33");
  EXPECT_THAT(ids(), IsEmpty());
  set_driver("418.87");
  EXPECT_THAT(ids(), ElementsAre("driver-too-old"));
}

TEST_F(CudaStack, ACudaBeyondTheTableIsJudgedOnlyByWhatTheDriverSays) {
  torch.cuda_version = {19, 0};
  EXPECT_THAT(ids(), IsEmpty());
  record.machine->driver.cuda.answer.cuda_version = {12, 4};
  EXPECT_THAT(ids(), ElementsAre("driver-too-old"));
}

TEST_F(CudaStack, AToolkitMattersOnlyPastTheDriversMajorVersionAndOnlyAsANote) {
  record.machine->toolkits = {{"/cuda", Version{12, 9}}};
  EXPECT_THAT(ids(), IsEmpty());
  record.machine->toolkits = {{"/cuda", Version{13, 0}}};
  ASSERT_THAT(ids(), ElementsAre("toolkit-newer-than-driver"));
  EXPECT_EQ(record.findings[0].severity, Severity::note);
}

TEST_F(CudaStack, CublasAndItsLtPartMustBeOfOneRelease) {
  loads("libcublas.so.12", "12.4.5.8");
  loads("libcublasLt.so.12", "12.4.5");
  EXPECT_THAT(ids(), IsEmpty());

  torch.on_import.libraries.pop_back();
  loads("libcublasLt.so.12", "12.1.3.1", "/old");
  ASSERT_THAT(ids(), ElementsAre("cublas-parts-mixed"));
  EXPECT_EQ(record.findings[0].fix, "take /old out of LD_LIBRARY_PATH");
}

TEST_F(CudaStack, MixedCudnnPartsAreAWarningUntilARunFailsAndThenItsCause) {
  loads("libcudnn.so.9", "9.1.0");
  loads("libcudnn_ops.so.9", "9");
  EXPECT_THAT(ids(), IsEmpty());

  loads("libcudnn_cnn.so.9", "9.8.0", "/old");
  ASSERT_THAT(ids(), ElementsAre("cudnn-parts-mixed"));
  EXPECT_EQ(record.findings[0].severity, Severity::warning);

  torch.run.steps = {{StepKind::import, Outcome::passed},
                     {StepKind::convolution, Outcome::failed, "out of memory"}};
  EXPECT_THAT(ids(), ElementsAre("gpu-memory-short", "cudnn-parts-mixed"));

  torch.run.steps = {{StepKind::import, Outcome::passed},
                     {StepKind::convolution, Outcome::crashed}};
  ASSERT_THAT(ids(), ElementsAre("cudnn-parts-mixed"));
  EXPECT_EQ(record.findings[0].severity, Severity::error);
}

TEST_F(CudaStack, ANewerCudnnIsFineAndAnOlderOneIsNot) {
  loads("libcudnn.so.9", "9.10.2");
  EXPECT_THAT(ids(), IsEmpty());
  torch.on_import.libraries[0].version = {9, 0, 0};
  EXPECT_THAT(ids(), ElementsAre("cudnn-older-than-build"));
}

TEST_F(CudaStack, LibrariesForAnotherCudaAreNamed) {
  loads("libcublas.so", "12.9.1");
  loads("libcudnn.so.9", "9.1.0", "/env/lib", "nvidia-cudnn-cu12");
  EXPECT_THAT(ids(), IsEmpty());

  torch.on_import.libraries[0].version = {13, 1};
  torch.on_import.libraries[1].package = "nvidia-cudnn-cu11";
  ASSERT_THAT(ids(), ElementsAre("cuda-library-mismatch"));
  EXPECT_EQ(record.findings[0].evidence.back(), "needed: cuBLAS 12 and cuDNN 9 for CUDA 12");
}

TEST_F(CudaStack, AFileTreeIsNotSaidToLackAGpu) {
  for (const bool exported_from_container : {false, true}) {
    record.machine = Machine{.container = exported_from_container,
                             .driver = {.cuda = {.path = "/lib/libcuda.so.1"}},
                             .root = "/mnt/disk"};
    EXPECT_THAT(ids(), IsEmpty());
    EXPECT_EQ(record.verdict.status, VerdictStatus::gpu_expected);

    record.machine->driver = {};
    judge_files(record, Device::gpu);
    EXPECT_THAT(record.findings, IsEmpty());
    EXPECT_EQ(record.verdict.status, VerdictStatus::unknown);
  }
}

TEST_F(CudaStack, AContainerUnderWslThatWasGivenTheDriverHasAGpu) {
  record.machine =
      Machine{.container = true,
              .wsl = true,
              .driver = {.has_device_files = true, .cuda = {.path = "/usr/lib/libcuda.so.1"}}};
  EXPECT_THAT(ids(), IsEmpty());
  EXPECT_EQ(record.verdict.status, VerdictStatus::gpu_expected);

  record.machine->driver.has_device_files = false;
  EXPECT_THAT(ids(), ElementsAre("gpu-build-without-gpu"));
}

TEST_F(CudaStack, ASkippedRowDoesNotMakeAnUnusedCublasAnError) {
  record.measurements = {
      {.backend = "builtin", .verified = true, .outcome = Outcome::passed, .device = Device::gpu},
      {.backend = "cudnn", .outcome = Outcome::skipped, .device = Device::gpu},
      {.backend = "cublas",
       .outcome = Outcome::failed,
       .device = Device::gpu,
       .library = "/old/libcublas.so.12"}};
  ASSERT_THAT(ids(), ElementsAre("gpu-backend-error"));
  EXPECT_EQ(record.findings[0].severity, Severity::warning);

  loads("libcublas.so.12", "12.4.5", "/old");
  ASSERT_THAT(ids(), ElementsAre("gpu-backend-error"));
  EXPECT_EQ(record.findings[0].severity, Severity::error);
}

TEST_F(CudaStack, OnlyPytorchsUsersAreToldOfItsAllocator) {
  torch.run.steps = {{StepKind::import, Outcome::passed},
                     {StepKind::tensor, Outcome::failed, "out of memory"}};
  ASSERT_THAT(ids(), ElementsAre("gpu-memory-short"));
  EXPECT_THAT(record.findings[0].fix, HasSubstr("PYTORCH_CUDA_ALLOC_CONF"));
  torch.module = "jax";
  ASSERT_THAT(ids(), ElementsAre("gpu-memory-short"));
  EXPECT_THAT(record.findings[0].fix, testing::Not(HasSubstr("PYTORCH")));
}

TEST_F(CudaStack, AToolkitIsNotMistakenForOneWhoseNameStartsAlike) {
  record.machine->toolkits = {{"/usr/local/cuda-11.8", Version{11, 8}},
                              {"/usr/local/cuda", Version{12, 4}}};
  record.machine->variables["CUDA_HOME"] = "/usr/local/cuda-11.8";
  torch.compile_tools = {{.kind = ToolKind::nvcc,
                          .path = "/usr/local/cuda-11.8/bin/nvcc",
                          .places = {"CUDA_HOME=/usr/local/cuda-11.8"},
                          .version = Version{11, 8}}};
  ASSERT_THAT(ids(), ElementsAre("toolkit-mismatch"));
  EXPECT_EQ(record.findings[0].fix, "export CUDA_HOME=/usr/local/cuda");
}

TEST_F(CudaStack, WhatCouldNotBeExaminedMakesTheVerdictUnknown) {
  torch.run.worker = {.outcome = Outcome::unknown, .ending = "could not be started"};
  EXPECT_THAT(ids(), ElementsAre("python-not-started"));
  EXPECT_EQ(record.verdict.status, VerdictStatus::unknown);

  torch.run = {};
  torch.build = Build::other;
  EXPECT_THAT(ids(), ElementsAre("other-gpu-build"));
  EXPECT_EQ(record.verdict.status, VerdictStatus::unknown);
}

}  // namespace
}  // namespace gpuvet

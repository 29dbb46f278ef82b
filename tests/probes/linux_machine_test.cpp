#include <gmock/gmock.h>

#include "probes/machine/driver_files.h"
#include "probes/machine/libraries_in_reach.h"
#include "probes/machine/machine.h"
#include "tests/support/elf_builder.h"
#include "tests/support/fake_host.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;

constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;

struct LinuxMachine : testing::Test {
  FakeHost host;

  LinuxMachine() {
    host.add("/proc/meminfo", "MemTotal:  67108864 kB\nMemAvailable: 33554432 kB\n");
  }
  Machine probe() { return probe_machine(host, {.logical_cores = 64, .usable_cores = 32}); }
  void add_device(const std::string& address, const std::string& type, const std::string& driver) {
    const std::string folder = "/sys/bus/pci/devices/" + address;
    host.add(folder + "/class", type + "\n");
    host.add(folder + "/vendor", "0x10de\n");
    host.add(folder + "/device", "0x2503\n");
    host.add(folder + "/uevent", driver.empty() ? "" : "DRIVER=" + driver + "\n");
  }
};

TEST_F(LinuxMachine, WithoutLimitsAffinityAndMeminfoDecide) {
  host.add("/proc/self/cgroup", "0::/\n");
  host.add("/sys/fs/cgroup/cpu.max", "max 100000\n");
  host.add("/sys/fs/cgroup/memory.max", "max\n");

  const Machine machine = probe();

  EXPECT_EQ(machine.cpu.usable_cores, 32);
  EXPECT_EQ(machine.memory.available_bytes, 32 * gibibyte);
  EXPECT_FALSE(machine.memory.limit_bytes);
  EXPECT_FALSE(machine.has_nvidia_gpu());
}

TEST_F(LinuxMachine, TheTightestGroupLimitsCoresAndMemoryAndCacheCountsAsFree) {
  host.add("/proc/self/cgroup", "0::/job/step\n");
  host.add("/sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  host.add("/sys/fs/cgroup/job/step/cpu.max", "800000 100000\n");
  host.add("/sys/fs/cgroup/job/memory.max", std::to_string(4 * gibibyte));
  host.add("/sys/fs/cgroup/job/memory.current", std::to_string(3 * gibibyte));
  host.add("/sys/fs/cgroup/job/memory.stat",
           "anon 1\ninactive_file " + std::to_string(2 * gibibyte));

  const Machine machine = probe();

  EXPECT_EQ(machine.cpu.quota_cores, 2.5);
  EXPECT_EQ(machine.cpu.usable_cores, 2);
  EXPECT_EQ(machine.memory.limit_bytes, 4 * gibibyte);
  EXPECT_EQ(machine.memory.available_bytes, 3 * gibibyte);
}

TEST_F(LinuxMachine, AVersionOneGroupIsReadAtTheContainersMount) {
  host.add("/proc/self/cgroup", "4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n");
  host.add("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  host.add("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  host.add("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");

  EXPECT_EQ(probe().cpu.usable_cores, 1);
  EXPECT_FALSE(probe().memory.limit_bytes);
}

TEST_F(LinuxMachine, ACardIsSeenOnTheBusWithoutADriverButItsAudioFunctionIsNot) {
  add_device("0000:01:00.0", "0x030000", "");
  add_device("0000:01:00.1", "0x040300", "snd_hda_intel");
  EXPECT_EQ(probe().adapters.at(0).name, "NVIDIA device 10de:2503");
  host.add("/usr/share/misc/pci.ids", "\n10de  NVIDIA\n# x\n\t2503  GA106 [GeForce RTX 3060]\n");

  const Machine machine = probe();

  ASSERT_EQ(machine.adapters.size(), 1);
  EXPECT_EQ(machine.adapters[0].name, "NVIDIA GA106 [GeForce RTX 3060]");
  EXPECT_EQ(machine.adapters[0].driver, "");
  EXPECT_TRUE(machine.has_nvidia_gpu());
}

TEST_F(LinuxMachine, TheControlFileAloneIsNoSignOfAGpu) {
  host.add_special("/dev/nvidiactl");
  EXPECT_FALSE(probe().driver.has_device_files);
}

TEST_F(LinuxMachine, TheKernelModuleAndItsDeviceFilesAreRead) {
  host.add("/proc/driver/nvidia/version",
           "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  560.35.03  Release Build\n");
  host.add_special("/dev/nvidiactl");
  host.add_special("/dev/nvidia0");
  host.add_special("/dev/nvidia-modeset");
  host.forbid_writing("/dev/nvidia0");
  host.forbid_writing("/dev/nvidia-modeset");

  const Driver driver = probe().driver;

  EXPECT_EQ(driver.kernel_version->str(), "560.35.03");
  EXPECT_TRUE(driver.has_device_files);
  EXPECT_THAT(driver.forbidden_device_files, ElementsAre("/dev/nvidia0"));
}

TEST_F(LinuxMachine, EachToolkitIsListedOnceAndOnlyListedVariablesAreRecorded) {
  host.add("/usr/local/cuda-12.4/include/cuda.h",
           "/* CUDA_VERSION */\n#define CUDA_VERSION 12040\n");
  host.add_link("/usr/local/cuda", "cuda-12.4");
  host.add_folder("/usr/local/cuda-11.8");
  host.set("CUDA_HOME", "/usr/local/cuda");
  host.set("HF_TOKEN", "secret");

  const Machine machine = probe();

  ASSERT_EQ(machine.toolkits.size(), 1);
  EXPECT_EQ(machine.toolkits[0].version->str(), "12.4");
  EXPECT_EQ(machine.toolkits[0].discovery, Discovery::cuda_home);
  EXPECT_THAT(machine.variables, ElementsAre(testing::Pair("CUDA_HOME", "/usr/local/cuda")));
}

TEST_F(LinuxMachine, AStubIsToldFromADriverByItsCode) {
  using namespace std::string_literals;
  host.add("/usr/lib64/libcuda.so.550.54.14",
           Elf{.defines = {"cuInit"}, .code = "\xe9...."}.bytes());
  host.add_link("/usr/lib64/libcuda.so.1", "libcuda.so.550.54.14");
  host.add("/copy/libcuda.so.1", Elf{.defines = {"cuInit"}, .code = "\xb8\x22\0\0\0\xc3"s}.bytes());
  const auto cuda = [&] {
    Machine machine = probe();
    find_driver_files(Site(host, machine, nullptr), machine.driver);
    return machine.driver.cuda;
  };
  EXPECT_FALSE(cuda().is_stub);
  EXPECT_EQ(cuda().file_version->str(), "550.54.14");

  host.set("LD_LIBRARY_PATH", "/copy");

  EXPECT_TRUE(cuda().is_stub);
  EXPECT_THAT(cuda().other_copies, ElementsAre("/usr/lib64/libcuda.so.1"));
}

TEST_F(LinuxMachine, EveryCopyInReachIsListedWithItsVersionAndTheWinner) {
  host.add("/new/libcudnn.so.9.3.0", Elf{}.bytes());
  host.add_link("/new/libcudnn.so.9", "libcudnn.so.9.3.0");
  host.add_link("/new/libcudnn.so", "libcudnn.so.9");
  host.add("/usr/lib64/libcudnn.so.9", Elf{}.bytes());
  host.add("/opt/cuda/bin/nvcc");
  host.add("/opt/cuda/lib64/libcudart.so.12", Elf{}.bytes());
  host.add("/opt/cuda/include/cuda_runtime_api.h", "#define CUDART_VERSION  12060\n");
  host.set("LD_LIBRARY_PATH", "/new");
  const Machine machine = probe();

  const auto libraries = libraries_in_reach(Site(host, machine, nullptr), {});

  ASSERT_EQ(libraries.size(), 2);
  EXPECT_EQ(libraries[0].path, "/new/libcudnn.so.9");
  EXPECT_EQ(libraries[0].version->str(), "9.3.0");
  EXPECT_EQ(libraries[0].other_copies.at(0).path, "/usr/lib64/libcudnn.so.9");
  EXPECT_EQ(libraries[1].version->str(), "12.6");
  EXPECT_EQ(libraries[1].search.step, SearchStep::own_toolkit);
}

}  // namespace
}  // namespace gpuvet

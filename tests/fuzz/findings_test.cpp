// What fuzzing found, each with its right value.
#include <gmock/gmock.h>

#include "core/base/lists.h"
#include "core/facts/architecture.h"
#include "probes/binary/fatbin.h"
#include "probes/machine/cgroup.h"
#include "tests/fuzz/machines.h"
#include "tests/support/elf_builder.h"

namespace gpuvet::fuzz {
namespace {

TEST(Fuzzed, AFatbinForAnArchitectureBelow10IsDamaged) {
  const auto read = [](char architecture) {
    std::string file = fatbin_cases().front().seed;
    file.at(file.find(little_endian(86U))) = architecture;
    FakeHost host;
    host.add("/a.so", file);
    return read_gpu_code(*host.open_for_pieces("/a.so")).value();
  };

  EXPECT_FALSE(read(9).complete);
  EXPECT_THAT(read(9).cubins, testing::IsEmpty());
  EXPECT_TRUE(read(10).complete);
  EXPECT_THAT(read(10).cubins, testing::Contains("sm_10"));
}

TEST(Fuzzed, VariablesInAPreloadedPathAreExpanded) {
  FakeHost host;
  host.add("/main", Elf{.is_program = true}.bytes());
  host.add("/opt/lib64/liba.so", Elf{}.bytes());
  host.set("LD_PRELOAD", "/opt/$LIB/liba.so");

  const Record record = dependencies_of(host, "/main");

  const Library* preloaded =
      find_by(record.libraries, &Library::search, Search{SearchStep::ld_preload});
  ASSERT_NE(preloaded, nullptr);
  EXPECT_EQ(preloaded->path, "/opt/lib64/liba.so");
}

TEST(Fuzzed, AHugeCapabilityIsNewerThanAnyRealOne) {
  EXPECT_GT(Architecture::of({2147483647, 2147483647}), Architecture::of({12, 1}));
}

TEST(Fuzzed, ANegativeUseOfMemoryIsNone) {
  FakeHost host;
  host.add("/proc/self/cgroup", "0::/\n");
  host.add("/sys/fs/cgroup/memory.max", "4000\n");
  host.add("/sys/fs/cgroup/memory.current", "-9223372036854775808\n");
  host.add("/sys/fs/cgroup/memory.stat", "active_file 1000\n");
  EXPECT_EQ(read_container_limits(host).free_bytes, 4000U);
}

}  // namespace
}  // namespace gpuvet::fuzz

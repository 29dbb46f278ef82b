#include "probes/loader/linux_loader.h"

#include <gmock/gmock.h>

#include <random>

#include "catalog/fact_words.h"
#include "core/base/lists.h"
#include "tests/support/diagnosed.h"
#include "tests/support/elf_builder.h"
#include "tests/support/fake_host.h"

namespace gpuvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct LinuxLoader : testing::Test {
  FakeHost host;
  Cpu cpu;

  void add(const std::string& path, const Elf& elf = {}) { host.add(path, elf.bytes()); }
  LoadPrediction load(const std::string& path) {
    return make_linux_loader(host, cpu, "")->load({.target = path});
  }
  Library resolve(const std::string& path, const std::string& name) {
    const auto libraries = load(path).libraries;
    const Library* library = find_by(libraries, &Library::name, name);
    return library != nullptr ? *library : Library{};
  }
};

TEST_F(LinuxLoader, LdLibraryPathWinsOverRunpathAndTheLoserIsKept) {
  add("/app/libnet.so", {.needs = {"libcudnn.so.9"}, .runpath = "$ORIGIN"});
  add("/app/libcudnn.so.9");
  add("/old/libcudnn.so.9");
  host.set("LD_LIBRARY_PATH", "/old");

  const Library cudnn = resolve("/app/libnet.so", "libcudnn.so.9");

  EXPECT_EQ(cudnn.path, "/old/libcudnn.so.9");
  EXPECT_EQ(cudnn.search.step, SearchStep::ld_library_path);
  ASSERT_EQ(cudnn.other_copies.size(), 1);
  EXPECT_EQ(cudnn.other_copies[0].path, "/app/libcudnn.so.9");
  EXPECT_EQ(english().render(words_for(cudnn.other_copies[0])),
            "LD_LIBRARY_PATH is searched before RUNPATH");
}

TEST_F(LinuxLoader, RpathWinsOverLdLibraryPathAndIsInherited) {
  add("/app/libtop.so", {.needs = {"libmid.so"}, .rpath = "${ORIGIN}/../lib"});
  add("/lib/libmid.so", {.needs = {"libleaf.so"}});
  add("/lib/libleaf.so");
  add("/old/libleaf.so");
  host.set("LD_LIBRARY_PATH", "/old");

  const Library leaf = resolve("/app/libtop.so", "libleaf.so");

  EXPECT_EQ(leaf.path, "/lib/libleaf.so");
  EXPECT_EQ(leaf.search, (Search{SearchStep::inherited_rpath, "libtop.so"}));
  EXPECT_EQ(leaf.needed_by, "/lib/libmid.so");
}

TEST_F(LinuxLoader, RunpathIsNotInheritedAndTheChainLeadsToTheLeaf) {
  add("/app/libtop.so", {.needs = {"libmid.so"}, .runpath = "$ORIGIN"});
  add("/app/libmid.so", {.needs = {"libleaf.so"}, .calls = {"leaf"}});
  add("/app/libleaf.so", {.defines = {"leaf"}});

  const auto problems = load("/app/libtop.so").problems;

  ASSERT_EQ(problems.size(), 1);
  EXPECT_EQ(problems[0].fault, LoadFault::not_found);
  EXPECT_EQ(problems[0].library, "libleaf.so");
  EXPECT_THAT(problems[0].chain, ElementsAre("/app/libtop.so", "/app/libmid.so"));
}

TEST_F(LinuxLoader, AForeignFileIsPassedOverButADamagedOneStopsTheSearch) {
  add("/app/libtop.so", {.needs = {"libx.so"}});
  add("/arm/libx.so", {.machine = 183});
  host.add_link("/dead/libx.so", "gone");
  host.add("/cut/libx.so", Elf{}.bytes().substr(0, 250));
  add("/good/libx.so");

  host.set("LD_LIBRARY_PATH", "/arm:/dead:/good");
  EXPECT_EQ(resolve("/app/libtop.so", "libx.so").path, "/good/libx.so");

  host.set("LD_LIBRARY_PATH", "/arm");
  EXPECT_EQ(load("/app/libtop.so").problems.at(0).fault, LoadFault::wrong_machine);
  EXPECT_EQ(load("/app/libtop.so").problems.at(0).detail, "it is for 64-bit ARM");

  host.set("LD_LIBRARY_PATH", "/cut:/good");
  EXPECT_EQ(load("/app/libtop.so").problems.at(0).fault, LoadFault::damaged);
  EXPECT_THAT(load("/app/libtop.so").problems.at(0).detail, HasSubstr("cut short"));
}

TEST_F(LinuxLoader, AnOldCopyLacksAVersionAndTheCopyThatHasItIsNamed) {
  add("/app/libtop.so", {.needs = {"libjit.so"}, .runpath = "$ORIGIN", .calls = {"link@JIT_2"}});
  add("/app/libjit.so", {.defines = {"link@JIT_2"}});
  add("/old/libjit.so", {.defines = {"link@JIT_1"}});
  EXPECT_THAT(load("/app/libtop.so").problems, IsEmpty());

  host.set("LD_LIBRARY_PATH", "/old");
  const auto problems = load("/app/libtop.so").problems;

  ASSERT_EQ(problems.size(), 1);
  EXPECT_EQ(problems[0].fault, LoadFault::missing_version);
  EXPECT_EQ(problems[0].path, "/old/libjit.so");
  EXPECT_THAT(problems[0].symbols, ElementsAre("JIT_2"));
  EXPECT_EQ(problems[0].other_copies.at(0).path, "/app/libjit.so");
}

TEST_F(LinuxLoader, AnUnversionedSymbolIsBlamedOnTheCopyThatShadowsItsOwner) {
  add("/app/libtop.so", {.needs = {"liba.so", "libb.so"}, .runpath = "$ORIGIN", .calls = {"new"}});
  add("/app/liba.so");
  add("/app/libb.so", {.defines = {"new"}});
  add("/old/liba.so");
  add("/old/libb.so");
  host.set("LD_LIBRARY_PATH", "/old");

  const LoadProblem problem = load("/app/libtop.so").problems.at(0);

  EXPECT_EQ(problem.fault, LoadFault::missing_symbol);
  EXPECT_EQ(problem.path, "/old/libb.so");
  EXPECT_THAT(problem.symbols, ElementsAre("new"));
}

TEST_F(LinuxLoader, OnlyAGlobalLoadSharesItsSymbolsAndALazyOneBindsOnlyData) {
  add("/bin/python", {.defines = {"PyInit"}, .is_program = true});
  add("/x/libbase.so", {.defines = {"base"}});
  add("/x/caller.so", {.calls = {"base", "PyInit"}});
  add("/x/reader.so", {.reads = {"base"}});
  const auto problems_after = [&](bool global, const LoadRequest& request) {
    const auto loader = make_linux_loader(host, cpu, "/bin/python");
    loader->load({.target = "/x/libbase.so", .global = global});
    return loader->load(request).problems.size();
  };

  EXPECT_EQ(problems_after(true, {.target = "/x/caller.so"}), 0);
  EXPECT_EQ(problems_after(false, {.target = "/x/caller.so"}), 1);
  EXPECT_EQ(problems_after(false, {.kind = LoadRequest::Kind::native, .target = "/x/caller.so"}),
            0);
  EXPECT_EQ(problems_after(false, {.kind = LoadRequest::Kind::native, .target = "/x/reader.so"}),
            1);
}

TEST_F(LinuxLoader, ALoadedSonameWinsAndAFailedOptionalLoadLeavesNothing) {
  add("/bin/python", {.is_program = true});
  add("/first/libomp-1234.so", {.soname = "libomp.so"});
  add("/first/broken.so", {.needs = {"libomp-1234.so", "libgone.so"}, .runpath = "$ORIGIN"});
  add("/second/ext.so", {.needs = {"libomp.so"}, .runpath = "$ORIGIN"});
  add("/second/libomp.so");
  const auto openmp_after = [&](const std::string& first) {
    const auto loader = make_linux_loader(host, cpu, "/bin/python");
    loader->load({.target = first, .optional = true});
    return loader->load({.target = "/second/ext.so"}).libraries.at(1).path;
  };

  EXPECT_EQ(openmp_after("/first/libomp-1234.so"), "/first/libomp-1234.so");
  EXPECT_EQ(openmp_after("/first/broken.so"), "/second/libomp.so");
}

TEST_F(LinuxLoader, TheProgramsRpathServesEveryExtensionWithoutARunpath) {
  add("/env/bin/python3.11", {.rpath = "$ORIGIN/../lib", .is_program = true});
  add("/env/lib/libz.so.1");
  add("/x/plain.so", {.needs = {"libz.so.1"}});
  add("/x/own.so", {.needs = {"libz.so.1"}, .runpath = "/nowhere"});
  const auto import = [&](const std::string& file) {
    return make_linux_loader(host, cpu, "/env/bin/python3.11")->load({.target = file});
  };

  EXPECT_EQ(import("/x/plain.so").libraries.at(1).search,
            (Search{SearchStep::inherited_rpath, "python3.11"}));
  EXPECT_EQ(import("/x/own.so").problems.size(), 1);
}

TEST_F(LinuxLoader, ACapabilityFolderCountsOnlyOnACpuThatHasIt) {
  host.add("/lib64/ld-linux-x86-64.so.2", Elf{.code = "stable release version 2.39.\n"}.bytes());
  add("/app/libtop.so", {.needs = {"libx.so"}});
  add("/usr/lib64/libx.so");
  add("/usr/lib64/glibc-hwcaps/x86-64-v3/libx.so");
  add("/usr/lib64/tls/libx.so");
  EXPECT_EQ(resolve("/app/libtop.so", "libx.so").path, "/usr/lib64/libx.so");

  cpu.instructions = {"avx2", "fma", "f16c"};
  EXPECT_EQ(resolve("/app/libtop.so", "libx.so").path, "/usr/lib64/glibc-hwcaps/x86-64-v3/libx.so");
}

TEST_F(LinuxLoader, AnExecutableStackIsRefusedFromGlibc241On) {
  add("/bin/python", {.is_program = true});
  add("/x/ext.so", {.needs = {"libold.so"}, .runpath = "$ORIGIN"});
  add("/x/libold.so", {.executable_stack = true});
  const auto findings_under = [&](const std::string& glibc) {
    host.add("/lib64/ld-linux-x86-64.so.2", Elf{.code = "release version " + glibc}.bytes());
    return diagnosed(
               {.question = {Inquiry::deps},
                .dependencies =
                    make_linux_loader(host, cpu, "/bin/python")->load({.target = "/x/ext.so"})})
        .findings;
  };

  EXPECT_THAT(findings_under("2.40"), IsEmpty());
  ASSERT_EQ(findings_under("2.41").size(), 1);
  EXPECT_EQ(findings_under("2.41")[0].id, "executable-stack");
  EXPECT_THAT(findings_under("2.41")[0].fix, HasSubstr("patchelf --clear-execstack /x/libold.so"));
  host.set("GLIBC_TUNABLES", "glibc.rtld.execstack=2");
  EXPECT_THAT(findings_under("2.41"), IsEmpty());
}

TEST_F(LinuxLoader, EveryCutAndSeededCorruptionIsSurvivedAndEveryCutIsNoticed) {
  const std::string sound =
      Elf{.needs = {"libx.so"}, .runpath = "$ORIGIN", .defines = {"top@TOP_1"}, .calls = {"x@X_1"}}
          .bytes();
  add("/app/libx.so", {.defines = {"x@X_1"}});
  for (std::size_t size = 0; size < sound.size(); size += 7) {
    host.add("/app/libtop.so", sound.substr(0, size));
    ASSERT_EQ(load("/app/libtop.so").problems.at(0).fault, LoadFault::damaged) << size;
  }
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int round = 0; round < 1000; ++round) {
    std::string bytes = sound;
    for (int hit = 0; hit < 3; ++hit) bytes[random() % bytes.size()] = static_cast<char>(random());
    host.add("/app/libtop.so", bytes);
    ASSERT_EQ(load("/app/libtop.so").libraries.at(0).name, "libtop.so") << round;
  }
}

}  // namespace
}  // namespace gpuvet

#include "platform/hardware/cpu.h"

#include <array>
#include <cstring>

#include "core/base/text.h"
#include "platform/compiler.h"

namespace gpuvet {
namespace {

enum Register { eax, ebx, ecx, edx };

constexpr std::uint32_t ymm_state = 0x6;
constexpr std::uint32_t zmm_state = 0xe6;
constexpr std::uint32_t tile_state = 0x60000;

struct Feature {
  const char* name;
  std::uint32_t leaf;
  std::uint32_t subleaf;
  Register where;
  int bit;
  std::uint32_t needs_state = 0;
};

// The names are those of /proc/cpuinfo.
constexpr auto features = std::to_array<Feature>({
    {"sse2", 1, 0, edx, 26},
    {"sse4_2", 1, 0, ecx, 20},
    {"avx", 1, 0, ecx, 28, ymm_state},
    {"f16c", 1, 0, ecx, 29, ymm_state},
    {"fma", 1, 0, ecx, 12, ymm_state},
    {"avx2", 7, 0, ebx, 5, ymm_state},
    {"avx_vnni", 7, 1, eax, 4, ymm_state},
    {"avx512f", 7, 0, ebx, 16, zmm_state},
    {"avx512dq", 7, 0, ebx, 17, zmm_state},
    {"avx512bw", 7, 0, ebx, 30, zmm_state},
    {"avx512vl", 7, 0, ebx, 31, zmm_state},
    {"avx512_vnni", 7, 0, ecx, 11, zmm_state},
    {"avx512_bf16", 7, 1, eax, 5, zmm_state},
    {"avx512_fp16", 7, 0, edx, 23, zmm_state},
    {"amx_bf16", 7, 0, edx, 22, tile_state},
});

text::Strings vector_instructions() {
  constexpr int osxsave_bit = 27;
  const std::uint32_t last_leaf = cpuid(0)[eax];
  const std::uint32_t state = (cpuid(1)[ecx] >> osxsave_bit & 1) != 0 ? saved_register_sets() : 0;
  text::Strings names;
  for (const Feature& feature : features) {
    if (feature.leaf <= last_leaf && (state & feature.needs_state) == feature.needs_state &&
        (cpuid(feature.leaf, feature.subleaf)[feature.where] >> feature.bit & 1) != 0) {
      names.emplace_back(feature.name);
    }
  }
  return names;
}

std::string brand_name() {
  constexpr std::uint32_t first_leaf = 0x80000002;
  if (cpuid(0x80000000)[eax] < first_leaf + 2) return "x86-64 CPU";
  const std::array parts{cpuid(first_leaf), cpuid(first_leaf + 1), cpuid(first_leaf + 2)};
  std::array<char, sizeof parts + 1> name{};
  std::memcpy(name.data(), parts.data(), sizeof parts);
  return text::join(text::words(name.data()), " ");
}

}  // namespace

Cpu detect_cpu() {
  const CoreCounts cores = count_cores();
  return {.name = brand_name(),
          .instructions = vector_instructions(),
          .logical_cores = cores.logical,
          .usable_cores = cores.allowed};
}

bool has_hypervisor() {
  constexpr int hypervisor_bit = 31;
  return (cpuid(1)[ecx] >> hypervisor_bit & 1) != 0;
}

}  // namespace gpuvet

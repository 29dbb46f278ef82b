// libFuzzer's entry. `--target=NAME` picks the parsers, and `--seeds=FOLDER` gets their seeds.
// libFuzzer leaves options with two dashes alone.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <span>

#include "core/base/lists.h"
#include "tests/fuzz/target.h"

namespace gpuvet::fuzz {
namespace {

std::vector<Case> chosen_cases;

std::string option_value(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return std::string(argument.substr(prefix.size()));
  }
  return "";
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  const std::span arguments(*words, *count);
  const Target* target = find_by(targets(), &Target::name, option_value(arguments, "--target="));
  if (target == nullptr) {
    for (const Target& one : targets()) fmt::print("{}\n", one.name);
    std::exit(2);
  }
  chosen_cases = target->cases();
  const std::string folder = option_value(arguments, "--seeds=");
  for (std::size_t index = 0; !folder.empty() && index < chosen_cases.size(); ++index) {
    std::ofstream(fmt::format("{}/seed-{}", folder, index), std::ios::binary)
        << static_cast<char>(index) << chosen_cases[index].seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  if (size == 0) return 0;
  chosen_cases[bytes[0] % chosen_cases.size()].read(
      {reinterpret_cast<const char*>(bytes + 1), size - 1});
  return 0;
}

}  // namespace gpuvet::fuzz

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/facts/framework.h"
#include "probes/packages/process_model.h"

// Libraries that native code opens by a name that it holds as a string.
namespace gpuvet {

struct NamedLibrary {
  text::Strings names;  // Of one library, in any version.
  std::string caller;
};

bool is_nvidia_product(const std::string& name);

// The wanted libraries that these files name and do not link to. NVIDIA's own files are left out.
// At most `budget` bytes are read in all.
std::vector<NamedLibrary> libraries_named_in(
    const Host& host, const text::Strings& files,
    const std::function<bool(const std::string&)>& is_wanted,
    std::uint64_t budget = std::uint64_t{24} << 20);

// Opens it by any of its names, from any of `folders` or by the usual search.
void open_named(ProcessModel& process, const NamedLibrary& library,
                const text::Strings& folders = {});

// Sets `on_demand`, from the CUDA libraries that the package's files name.
void model_named_libraries(ProcessModel& process, Framework& package);

}  // namespace gpuvet

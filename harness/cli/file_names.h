#pragma once

#include <string>

#include "platform/host.h"

namespace gpuvet {

// What parts the folders of a path that the user typed. The usual one is first.
const char* separators_of(const Host& host);

// Fills in {host} and {rank}. Where another rank of this srun, mpirun or torchrun would get the
// same name, the rank is added: a.json becomes a-rank3.json.
std::string name_for_this_rank(const Host& host, const std::string& pattern);

}  // namespace gpuvet

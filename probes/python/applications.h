#pragma once

#include <string>
#include <vector>

#include "probes/python/interpreter.h"

// The Python that an application or a project keeps in its own folder, and on no PATH.
namespace gpuvet {

// The folders of those just below `folder`, and of its pixi environments.
text::Strings environments_in(const Host& host, const std::string& folder);

// Those of the working folder, and then those of gpuvet's own.
std::vector<Interpreter> application_pythons(const Host& host);

// Those one folder further down, as after a portable application was unpacked here. They are only
// ever read: the user may not know of them.
std::vector<Interpreter> pythons_further_down(const Host& host);

}  // namespace gpuvet

#pragma once

#include <string_view>
#include <vector>

#include "core/base/lists.h"
#include "diagnosis/claim.h"
#include "diagnosis/evidence.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// A rule reads the facts, and knows nothing of what the others say.
struct Rule {
  std::string_view name;  // Its file, such as "driver/driver_state".
  Claims (*judge)(const Situation&);
};

// The build lists them: each .cpp file below diagnosis/rules that has no header beside it defines
// the function `rules::<its name>`.
const std::vector<Rule>& all_rules();

// What `judge` says of each checked package.
Claims of_each_package(const Situation& situation,
                       Claims (*judge)(const Situation&, const Examined&));

}  // namespace gpuvet

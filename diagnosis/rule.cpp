#include "diagnosis/rule.h"

namespace gpuvet {

Claims of_each_package(const Situation& situation,
                       Claims (*judge)(const Situation&, const Examined&)) {
  Claims claims;
  for (const Examined& package : situation.packages) add(claims, judge(situation, package));
  return claims;
}

}  // namespace gpuvet

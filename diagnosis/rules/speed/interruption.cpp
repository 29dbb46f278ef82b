
#include "diagnosis/rule.h"

namespace gpuvet::rules {

Claims interruption(const Situation& situation) {
  if (!situation.facts.interrupted) return {};
  return only({Code::benchmark_interrupted, say("benchmark-interrupted.summary")});
}

}  // namespace gpuvet::rules


#include "diagnosis/rule.h"
#include "diagnosis/rules/builds/cuda_library_claims.h"

namespace gpuvet::rules {

Claims cuda_libraries(const Situation& situation) {
  return of_each_package(situation, cuda_library_claims);
}

}  // namespace gpuvet::rules

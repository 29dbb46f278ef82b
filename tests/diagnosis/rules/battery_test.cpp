#include <gmock/gmock.h>

#include "tests/support/diagnosed.h"

namespace gpuvet {
namespace {

Findings findings_on(const Machine& machine) {
  return diagnosed({.question = {Inquiry::check, Device::gpu}, .machine = machine}, "speed/battery")
      .findings;
}

TEST(Battery, IsAWarningOnlyWhileItIsInUse) {
  EXPECT_THAT(ids_of(findings_on({.on_battery = true})), testing::ElementsAre("on-battery"));
  EXPECT_THAT(findings_on({.on_battery = false}), testing::IsEmpty());
}

}  // namespace
}  // namespace gpuvet

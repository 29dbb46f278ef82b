
#include "diagnosis/rule.h"

namespace gpuvet::rules {

Claims battery(const Situation& situation) {
  const Machine& machine = situation.machine;
  if (!situation.is_about_machine() || !machine.on_battery) return {};
  const bool saver = machine.windows && machine.windows->battery_saver;
  return only({.code = Code::on_battery,
               .summary = saver ? say("on-battery.summary-saver") : say("on-battery.summary"),
               .remedy = say("on-battery.fix"),
               .severity = situation.gpu_expected ? Severity::warning : Severity::note});
}

}  // namespace gpuvet::rules

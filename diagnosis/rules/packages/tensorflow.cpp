#include <algorithm>

#include "diagnosis/remedies/installer.h"
#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

// Beside another framework, TensorFlow may be there only for its tools.
bool is_alone(const Situation& situation, const Examined* package) {
  return package != nullptr && !package->incidental &&
         std::ranges::none_of(situation.packages,
                              [](const Examined& one) { return one.has(Trait::main_framework); });
}

}  // namespace

Claims tensorflow(const Situation& situation) {
  const Package* installed = situation.installed("tensorflow");
  if (!situation.is_check() || situation.os() != Os::windows || !situation.gpu_expected ||
      installed == nullptr ||
      Version::parse(installed->version) < traits_of("tensorflow").no_windows_gpu_since) {
    return {};
  }
  const Examined* package = situation.checked("tensorflow");
  Claim claim{.code = Code::tensorflow_no_windows_gpu,
              .summary = say("tensorflow-no-windows-gpu.summary", {{"name", "TensorFlow"}}),
              .evidence = {evidence::found(situation.name_and_version(installed->name))},
              .remedy = Installer(situation)
                            .install({"tensorflow<2.11"})
                            .introduced_by(say("tensorflow-no-windows-gpu.fix")),
              .predicts = {{{Signature::no_gpu}}},
              .at_most = is_alone(situation, package) ? Severity::error : Severity::warning};
  return only(package != nullptr ? about(*package, Stage::none, std::move(claim))
                                 : std::move(claim));
}

}  // namespace gpuvet::rules

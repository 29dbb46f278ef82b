
#include "diagnosis/rule.h"
#include "diagnosis/rules/packages/compile_claims.h"

namespace gpuvet::rules {

// PyTorch compiles nothing at run time. A toolkit of another version is usual, and only a note,
// unless a variable hides one that fits.
Claims torch(const Situation& situation) {
  const Examined* package = situation.checked("torch");
  if (package == nullptr || !package->gpu_expected) return {};
  const Toolchain chain(situation, *package);
  auto claim = unfit_toolkit(chain);
  if (!claim) return {};
  if (!chain.named_toolkit().empty() && chain.unused_toolkit() != nullptr)
    claim->severity = Severity::warning;
  claim->predicts.clear();
  return only(*std::move(claim));
}

}  // namespace gpuvet::rules

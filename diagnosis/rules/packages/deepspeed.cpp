
#include "catalog/fact_words.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/packages/compile_claims.h"

namespace gpuvet::rules {
namespace {

using enum ToolKind;

Claims tools(const Toolchain& chain) {
  const Examined& package = chain.package;
  const bool on_gpu = package.gpu_expected && chain.torch_cuda;
  Claims claims;
  if (on_gpu || (chain.torch_cuda && package.fails_with(Signature::compile_tool))) {
    claims = missing_tools(chain, {nvcc});
    add(claims, unfit_toolkit(chain));
  }
  // On Windows without a GPU it compiles nothing.
  if (on_gpu || chain.situation.os() != Os::windows)
    add(claims, missing_tools(chain, {cxx_compiler, ninja, python_headers}));
  const bool has_ops = !package.prebuilt_ops.empty() && (package.build == Build::cuda) == on_gpu;
  const Severity without_ops =
      on_gpu && !package.run.used_gpu ? Severity::error : Severity::warning;
  for (Claim& claim : claims) claim.severity = has_ops ? Severity::note : without_ops;
  return claims;
}

std::optional<Claim> async_io(const Toolchain& chain) {
  if (!chain.lacks(libaio) || has(chain.package.prebuilt_ops, "async_io")) return std::nullopt;
  return about(chain.package, Stage::none,
               {.code = Code::deepspeed_no_async_io,
                .summary = say("deepspeed-no-async-io.summary"),
                .evidence = {say("compile.sought", {{"search", words_for(*chain.tool(libaio))}}),
                             say("deepspeed-no-async-io.shows-as")},
                .remedy = say("deepspeed-no-async-io.fix")});
}

std::optional<Claim> half_precision(const Examined& package) {
  const RunStep* step = find_by(package.run.steps, &RunStep::kind, StepKind::fp16);
  if (step == nullptr || !package.run.refuses_fp16) return std::nullopt;
  return about(package, Stage::none,
               {.code = Code::deepspeed_no_fp16,
                .summary = say("deepspeed-no-fp16.summary"),
                .evidence = {evidence::found(step->detail), say("deepspeed-no-fp16.shows-as")},
                .remedy = say("deepspeed-no-fp16.fix")});
}

}  // namespace

Claims deepspeed(const Situation& situation) {
  const Examined* package = situation.checked("deepspeed");
  if (package == nullptr || package->location.empty()) return {};
  const Toolchain chain(situation, *package);
  Claims claims = tools(chain);
  add(claims, async_io(chain));
  add(claims, half_precision(*package));
  return claims;
}

}  // namespace gpuvet::rules

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "core/facts/visible_devices.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/loading/load_claims.h"
#include "diagnosis/rules/packages/compile_claims.h"

namespace gpuvet::rules {
namespace {

// Whoever has no toolkit does not mean to compile, and is not told of a compiler.
Claims custom_operators(const Toolchain& chain) {
  if (chain.tool(ToolKind::nvcc) == nullptr || chain.lacks(ToolKind::nvcc)) return {};
  Claims claims = missing_tools(chain, {ToolKind::cxx_compiler});
  for (Claim& claim : claims) {
    claim.summary = chain.situation.os() == Os::windows
                        ? say("compile-tool-missing.summary-paddle-windows")
                        : say("compile-tool-missing.summary-paddle");
  }
  add(claims, unsupported_host_compiler(chain));
  for (Claim& claim : claims) {
    claim.at_most = Severity::note;
    claim.predicts.clear();
    claim.evidence.push_back(say("compile-tool-missing.only-paddle-extensions"));
  }
  return claims;
}

std::optional<Claim> mixed_precision(const Machine& machine) {
  text::Strings old;
  for (const Gpu& gpu : gpus_in_question(machine)) {
    if (gpu.compute_capability < Version{7}) old.push_back(name_and_architecture(gpu));
  }
  if (old.empty()) return std::nullopt;
  return Claim{
      .code = Code::paddle_no_mixed_precision,
      .summary = say("paddle-no-mixed-precision.summary", {{"gpus", list_of(Joint::all, old)}}),
      .evidence = {say("paddle-no-mixed-precision.needed"),
                   say("paddle-no-mixed-precision.effect")},
      .remedy = say("paddle-no-mixed-precision.fix")};
}

bool has_several_gpus(const Machine& machine) {
  const Driver& driver = machine.driver;
  if (driver.assumed_gpu) return false;
  if (!driver.cuda.answer.gpus.empty()) return driver.cuda.answer.gpus.size() > 1;
  const auto visible = machine.variables.find(visible_devices_variable);
  if (visible != machine.variables.end() && !text::contains(visible->second, ",")) return false;
  return std::ranges::count(machine.adapters, Adapter::nvidia, &Adapter::vendor_id) > 1;
}

Remedy nccl_remedy(const Examined& paddle, const Claim& fault) {
  // Paddle 2 asks for the name that only NCCL's development package has.
  const LoadProblem& problem = paddle.on_several_gpus.problems.front();
  if (problem.library != "libnccl.so" || problem.fault != LoadFault::not_found || problem.deleted ||
      !problem.other_copies.empty()) {
    return fault.remedy;
  }
  const Words cuda = paddle.cuda_version ? Words(paddle.cuda_version->major())
                                         : say("paddle-one-gpu-only.its-cuda");
  return say("paddle-one-gpu-only.fix", {{"cuda", cuda}});
}

std::optional<Claim> gpus_together(const Situation& situation, const Examined& paddle) {
  const Machine& machine = situation.machine;
  if (!has_several_gpus(machine)) return std::nullopt;
  const Words effect = say("paddle-one-gpu-only.effect");
  if (situation.os() == Os::windows) {
    return Claim{.code = Code::paddle_one_gpu_only,
                 .summary = say("paddle-one-gpu-only.summary-windows"),
                 .evidence = {say("paddle-one-gpu-only.needed"), effect},
                 .remedy = set_variable(machine.shell, visible_devices_variable,
                                        visible_devices_for(machine, {0}))
                               .introduced_by(say("paddle-one-gpu-only.fix-windows")),
                 .severity = Severity::note};
  }
  const Claims faults = load_claims(situation, paddle.on_several_gpus);
  if (faults.empty()) return std::nullopt;
  const Claim& fault = faults.front();
  Lines lines = fault.evidence;
  lines.push_back(effect);
  return Claim{Code::paddle_one_gpu_only,
               say("paddle-one-gpu-only.summary", {{"fault", fault.summary}}), lines,
               nccl_remedy(paddle, fault)};
}

}  // namespace

// What a Paddle that works on one GPU still cannot do.
Claims paddle(const Situation& situation) {
  const Examined* package = situation.checked("paddle");
  if (package == nullptr || !package->gpu_expected) return {};
  Claims claims = custom_operators({situation, *package});
  if (package->build != Build::cuda || package->failure) return claims;
  for (const auto& claim :
       {gpus_together(situation, *package), mixed_precision(situation.machine)}) {
    if (claim) claims.push_back(about(*package, Stage::features, *claim));
  }
  return claims;
}

}  // namespace gpuvet::rules

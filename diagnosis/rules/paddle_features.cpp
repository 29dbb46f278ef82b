#include "diagnosis/rules/paddle_features.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "core/base/lists.h"
#include "core/facts/visible_devices.h"
#include "diagnosis/rules/loading.h"

namespace gpuvet {
namespace {

Findings mixed_precision(const RuleContext& context) {
  text::Strings old;
  for (const Gpu& gpu : gpus_in_question(context.machine)) {
    if (gpu.compute_capability < Version{7}) old.push_back(name_and_architecture(gpu));
  }
  if (old.empty()) return {};
  return {{.id = "paddle-no-mixed-precision",
           .severity = Severity::note,
           .summary = "Paddle's mixed precision gains nothing on " + text::join_with_and(old),
           .evidence = {"needed: compute capability 7.0 for float16, and 8.0 for bfloat16",
                        "effect: paddle.amp.auto_cast warns, and recent releases stay in float32"},
           .fix = "train in float32 on this GPU"}};
}

bool has_several_gpus(const Machine& machine) {
  const Driver& driver = machine.driver;
  if (driver.assumed_gpu) return false;
  if (!driver.cuda.answer.gpus.empty()) return driver.cuda.answer.gpus.size() > 1;
  const auto visible = machine.variables.find(visible_devices_variable);
  if (visible != machine.variables.end() && !text::contains(visible->second, ",")) return false;
  return std::ranges::count(machine.adapters, Adapter::nvidia, &Adapter::vendor_id) > 1;
}

Findings gpus_together(const RuleContext& context, const Framework& paddle) {
  const Machine& machine = context.machine;
  if (!has_several_gpus(machine)) return {};
  const std::string effect =
      "effect: paddle.utils.run_check() passes on one GPU and then reports a problem with several";
  if (context.os() == Os::windows) {
    return {{.id = "paddle-one-gpu-only",
             .severity = Severity::note,
             .summary = "on Windows, Paddle cannot train on several GPUs together",
             .evidence = {"needed: NCCL, which exists only for Linux", effect},
             .fix = "to train on several, use Linux or WSL 2; otherwise choose one:\n" +
                    set_variable(machine.shell, visible_devices_variable,
                                 visible_devices_for(machine, {0}))}};
  }
  Findings findings = judge_load(context, paddle.on_several_gpus);
  if (findings.empty()) return {};
  Finding finding = std::move(findings.front());
  finding.id = "paddle-one-gpu-only";
  finding.severity = Severity::warning;
  finding.summary = "Paddle cannot train on several GPUs together: " + finding.summary;
  finding.evidence.push_back(effect);
  // Paddle 2 asks for the name that only NCCL's development package has.
  const LoadProblem& problem = paddle.on_several_gpus.problems.front();
  if (problem.library == "libnccl.so" && problem.fault == LoadFault::not_found &&
      !problem.deleted && problem.other_copies.empty()) {
    finding.fix = fmt::format(
        "install NCCL for CUDA {} with its development files, which hold libnccl.so; or link that "
        "name to libnccl.so.2, and set FLAGS_nccl_dir to the link's folder",
        paddle.cuda_version ? std::to_string(paddle.cuda_version->major()) : "of Paddle's version");
  }
  return {finding};
}

}  // namespace

Findings judge_paddle_features(const RuleContext& context, const Framework& framework) {
  if (framework.module != "paddle" || framework.build != Build::cuda || !context.gpu_expected)
    return {};
  Findings findings = gpus_together(context, framework);
  append(findings, mixed_precision(context));
  return findings;
}

}  // namespace gpuvet

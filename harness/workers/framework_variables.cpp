#include "harness/workers/framework_variables.h"

namespace gpuvet {

VariableChanges framework_variables(const std::string& scratch) {
  VariableChanges variables{{"PYTHONDONTWRITEBYTECODE", "1"},
                            {"PYTHONIOENCODING", "utf-8:replace"},
                            {"TF_FORCE_GPU_ALLOW_GROWTH", "true"},
                            {"XLA_PYTHON_CLIENT_PREALLOCATE", "false"},
                            {"HF_HUB_OFFLINE", "1"},
                            {"NO_GCE_CHECK", "true"},
                            {"NO_ALBUMENTATIONS_UPDATE", "1"},
                            {"DISABLE_MODEL_SOURCE_CHECK", "True"},
                            {"PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK", "True"},
                            {"VLLM_NO_USAGE_STATS", "1"},
                            {"ORT_DISABLE_TELEMETRY", "1"},
                            {"TPU_SKIP_MDS_QUERY", "1"},
                            {"JAX_COMPILATION_CACHE_DIR", std::nullopt},
                            {"TRITON_CACHE_MANAGER", std::nullopt}};
  if (scratch.empty()) return variables;
  for (const char* name : {"TMPDIR",
                           "TEMP",
                           "TMP",
                           "TRITON_CACHE_DIR",
                           "TRITON_HOME",
                           "TORCH_EXTENSIONS_DIR",
                           "TORCHINDUCTOR_CACHE_DIR",
                           "PYTORCH_KERNEL_CACHE_PATH",
                           "CUPY_CACHE_DIR",
                           "KERAS_HOME",
                           "HF_HOME",
                           "MPLCONFIGDIR",
                           "NUMBA_CACHE_DIR",
                           "XDG_CACHE_HOME",
                           "PADDLE_PDX_CACHE_HOME",
                           "PADDLE_OCR_BASE_DIR",
                           "MODELSCOPE_CACHE",
                           "VLLM_CACHE_ROOT",
                           "VLLM_CONFIG_ROOT",
                           "YOLO_CONFIG_DIR"}) {
    variables[name] = scratch;
  }
  return variables;
}

}  // namespace gpuvet

gpuvet_library(kernels gpuvet_platform)
set_source_files_properties(backends/cpu/micro/avx2.cpp backends/cpu/micro/fma_avx2.cpp
  PROPERTIES COMPILE_OPTIONS "${GPUVET_AVX2_OPTIONS}" SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(backends/cpu/micro/avx512.cpp backends/cpu/micro/fma_avx512.cpp
  PROPERTIES COMPILE_OPTIONS "${GPUVET_AVX512_OPTIONS}" SKIP_PRECOMPILE_HEADERS ON)
gpuvet_embed_ptx(gpuvet_kernels basic backends/cuda/basic.cu backends/cuda/basic_launch.h)
gpuvet_embed_ptx(gpuvet_kernels sgemm backends/cuda/sgemm.cu backends/cuda/sgemm_launch.h)
if(NOT MSVC)
  # Making inputs and checking results must cost little beside the work that is timed.
  set_source_files_properties(common/tensor.cpp workloads/gemm/gemm_verify.cpp
    PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
endif()

gpuvet_library(harness gpuvet_probes gpuvet_kernels gpuvet_reports headers::cli11
               benchmark::benchmark)
target_compile_definitions(gpuvet_harness PRIVATE GPUVET_VERSION="${PROJECT_VERSION}")

add_executable(gpuvet main.cpp)
target_link_libraries(gpuvet PRIVATE gpuvet_harness)
gpuvet_use_level(gpuvet cold)
set_target_properties(gpuvet PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

gpuvet_embed(gpuvet_harness findings_page "${PROJECT_SOURCE_DIR}/docs/findings.md")

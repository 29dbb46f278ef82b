gpuvet_library(harness gpuvet_diagnosis gpuvet_probes gpuvet_kernels gpuvet_reports headers::cli11
               benchmark::benchmark)
target_compile_definitions(gpuvet_harness PRIVATE GPUVET_VERSION="${PROJECT_VERSION}")

# The linker keeps the first copy of a template that it meets, so the hot copies come first.
get_property(hot_objects GLOBAL PROPERTY GPUVET_HOT_OBJECTS)
add_executable(gpuvet main.cpp ${hot_objects})
target_link_libraries(gpuvet PRIVATE gpuvet_harness)
gpuvet_use_level(gpuvet cold)
set_target_properties(gpuvet PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

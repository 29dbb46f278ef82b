gpuvet_library(core fmt::fmt headers::json)
target_link_libraries(gpuvet_core PRIVATE utf8proc)
target_link_libraries(gpuvet_core_hot PRIVATE utf8proc)

gpuvet_library(catalog gpuvet_core)

# Each table is embedded under its own name.
file(GLOB tables CONFIGURE_DEPENDS data/*.txt)
foreach(file ${tables})
  cmake_path(GET file STEM name)
  gpuvet_embed(gpuvet_catalog ${name} "${file}")
endforeach()
target_include_directories(gpuvet_catalog SYSTEM INTERFACE "${CMAKE_CURRENT_BINARY_DIR}")

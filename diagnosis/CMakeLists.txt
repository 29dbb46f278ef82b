# It links neither the platform nor the probes, so it cannot do I/O.
gpuvet_library(diagnosis gpuvet_catalog)

# The list of rules. See rule.h.
file(GLOB_RECURSE rule_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/rules" rules/*.cpp)
foreach(file ${rule_files})
  cmake_path(REMOVE_EXTENSION file)
  cmake_path(GET file FILENAME name)
  if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/rules/${file}.h")
    string(APPEND declarations "Claims ${name}(const Situation&);\n")
    string(APPEND rules "      {\"${file}\", rules::${name}},\n")
  endif()
endforeach()
configure_file(rule_list.cpp.in rule_list.cpp @ONLY)
target_sources(gpuvet_diagnosis PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/rule_list.cpp")

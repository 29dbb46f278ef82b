# The .cpp files below `folder`, with one twin of each linux/ and windows/ pair.
function(gpuvet_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.cpp")
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "(^|/)linux/")
  else()
    list(FILTER sources EXCLUDE REGEX "(^|/)windows/")
  endif()
  list(TRANSFORM sources PREPEND "${folder}/")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# The sources that are fully optimised: what is timed, and what `check --static` and `compare` spend
# their time in. The rest are cold.
string(TOLOWER "${CMAKE_SYSTEM_NAME}" this_system)
set(GPUVET_HOT_SOURCES
  "core/base/(fields|json|path|text|unicode|version)"
  "kernels/(common|backends/cpu/(builtin|micro))/" "kernels/backends/cpu/(cpu_roof|host_gemm|im2col)"
  "kernels/workloads/conv/(checksums|contraction|conv_verify|floats|tensors)"
  "kernels/workloads/gemm/(gemm_verify|matrices)"
  "kernels/workloads/memory/(allocator|churn|copy|pattern)"
  "harness/bench/timing/(cpu_control|measure|paced_operation)"
  "probes/binary/" "probes/loader/${this_system}_(binding|loader|search)"
  "probes/loader/glibc" "probes/python/packages" "platform/(linux|windows)/host"
  "compare/(candidate|round_matching|rows|run_speed|significance|standing_failure|trend_step)"
  "reports/redaction/(names|reading|secrets)")

# Makes the current folder the static library gpuvet_<name>, linked to the remaining arguments.
# Where it has both cold and hot sources, the hot ones are compiled in gpuvet_<name>_hot.
function(gpuvet_library name)
  gpuvet_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(cold ${sources})
  foreach(pattern IN LISTS GPUVET_HOT_SOURCES)
    list(FILTER cold EXCLUDE REGEX "/${pattern}[^.]*\\.cpp$")
  endforeach()
  set(hot ${sources})
  list(REMOVE_ITEM hot ${cold})

  add_library(gpuvet_${name} STATIC ${cold})
  target_link_libraries(gpuvet_${name} PUBLIC gpuvet_options ${ARGN})
  gpuvet_use_level(gpuvet_${name} cold)
  gpuvet_compile_in_units(gpuvet_${name} ${cold})
  if(hot)
    add_library(gpuvet_${name}_hot OBJECT ${hot})
    target_link_libraries(gpuvet_${name}_hot PRIVATE gpuvet_options ${ARGN})
    gpuvet_use_level(gpuvet_${name}_hot hot)
    # A kernel is optimised alone, as it was tuned.
    list(FILTER hot EXCLUDE REGEX "/kernels/backends/cpu/(micro|builtin)/")
    gpuvet_compile_in_units(gpuvet_${name}_hot ${hot})
    target_sources(gpuvet_${name} PRIVATE $<TARGET_OBJECTS:gpuvet_${name}_hot>)
    set_property(GLOBAL APPEND PROPERTY GPUVET_HOT_OBJECTS $<TARGET_OBJECTS:gpuvet_${name}_hot>)
  endif()
endfunction()

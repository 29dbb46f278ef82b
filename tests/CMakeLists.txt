include(GoogleTest)

# Test code is compiled without optimisation, which halves the build. The code under test keeps it.
gpuvet_level(test OPTIONS $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>
  HEADERS <gmock/gmock.h> LIBRARIES GTest::gmock)

gpuvet_sources(support_sources "${CMAKE_CURRENT_SOURCE_DIR}/support")
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC gpuvet_diagnosis gpuvet_probes GTest::gmock)
gpuvet_use_level(test_support test)

# One test program for each source folder: tests/<folder>/ tests gpuvet_<folder>.
foreach(folder core catalog platform probes diagnosis kernels reports harness)
  gpuvet_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  if(NOT sources)
    continue()
  endif()
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE gpuvet_${folder} test_support GTest::gmock_main)
  gpuvet_use_level(${folder}_tests test)
  if(CMAKE_CROSSCOMPILING OR GPUVET_SANITIZE)
    # Wine and ASan start slowly, so each program runs once and not once for each test.
    add_test(NAME ${folder}_tests COMMAND ${folder}_tests)
  else()
    gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST)
  endif()
endforeach()
target_compile_definitions(diagnosis_tests PRIVATE GPUVET_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
# After a precompiled header, GCC cannot compile _mm_prefetch without optimisation.
set_source_files_properties(kernels/linux/avx512_test.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(GPUVET_SANITIZE)
  # JSON, paths and text take most of the tests' time, and little of the compiler's.
  target_compile_options(gpuvet_core_hot PRIVATE -O1)
  set_target_properties(gpuvet_core_hot PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  # A child that crashes on purpose must die of its signal.
  set_tests_properties(platform_tests PROPERTIES ENVIRONMENT ASAN_OPTIONS=handle_segv=0)
  set_tests_properties(diagnosis_tests PROPERTIES COST 1)  # The longest start first.
endif()

# ./dev names this folder from the start, and fills it before it builds anything that needs it.
set(GPUVET_CUDA_KIT "" CACHE PATH "A folder whose include/ has the CUDA 13, cuDNN 9 and NVML headers")
if(NOT GPUVET_CUDA_KIT)
  set(GPUVET_CUDA_KIT "$ENV{GPUVET_CUDA_KIT}" CACHE PATH "" FORCE)
endif()
if(GPUVET_SANITIZE)
  # The simulated GPU switches stacks behind ASan's back, so it is left out.
elseif(GPUVET_CUDA_KIT)
  add_library(cuda_headers INTERFACE)
  add_library(headers::cuda ALIAS cuda_headers)
  target_include_directories(cuda_headers SYSTEM INTERFACE "${GPUVET_CUDA_KIT}/include")
  add_subdirectory(sim)
  add_subdirectory(vendor)
else()
  message(WARNING "GPUVET_CUDA_KIT is not set, so the simulated GPU and its tests are left out")
endif()
add_subdirectory(helpers)
if(NOT WIN32)
  add_subdirectory(fuzz)
endif()

cmake_minimum_required(VERSION 3.25)
project(gpuvet VERSION 0.1.0 LANGUAGES CXX)

option(GPUVET_TESTS "Build the tests" OFF)
option(GPUVET_WERROR "Treat compiler warnings as errors" OFF)
option(GPUVET_SANITIZE "Build with ASan and UBSan" OFF)
option(GPUVET_FUZZ "Build the libFuzzer targets; needs clang, GPUVET_TESTS and GPUVET_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/precompiled.cmake)
include(cmake/targets.cmake)
include(cmake/embed.cmake)
include(cmake/ptx.cmake)

add_subdirectory(core)
add_subdirectory(catalog)
add_subdirectory(platform)
add_subdirectory(probes)
add_subdirectory(kernels)
add_subdirectory(reports)
add_subdirectory(harness)

include(cmake/old_glibc.cmake)
include(cmake/install.cmake)

if(GPUVET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

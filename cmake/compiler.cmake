# Flags for each compiler. Every target of ours links gpuvet_options.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")

add_library(gpuvet_options INTERFACE)
target_include_directories(gpuvet_options INTERFACE "${PROJECT_SOURCE_DIR}")

if(WIN32)
  target_compile_definitions(gpuvet_options INTERFACE
    UNICODE _UNICODE NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
endif()

if(MSVC)
  target_compile_options(gpuvet_options INTERFACE
    /W4 /utf-8 /permissive- /bigobj /Zc:preprocessor $<$<BOOL:${GPUVET_WERROR}>:/WX>)
  target_compile_definitions(gpuvet_options INTERFACE _CRT_SECURE_NO_WARNINGS)
else()
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(gpuvet_options INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers $<$<BOOL:${GPUVET_WERROR}>:-Werror>)
  # GCC takes a file that a unit includes for a header.
  target_compile_options(gpuvet_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees an overlap in `"text" + std::string` where there is none (GCC bug 105329).
    target_compile_options(gpuvet_options INTERFACE -Wno-restrict)
  endif()
  # The binary must start where the C++ runtime is old or absent, and a worker must be free to
  # load the newer one that a conda library needs.
  if(WIN32)
    target_compile_options(gpuvet_options INTERFACE -Wa,-mbig-obj)
    target_link_options(gpuvet_options INTERFACE -static)
  elseif(GPUVET_SANITIZE)
    # The assertions catch a read past a view's end that stays within its string.
    target_compile_definitions(gpuvet_options INTERFACE _GLIBCXX_ASSERTIONS)
    target_compile_options(gpuvet_options INTERFACE
      -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(gpuvet_options INTERFACE -fsanitize=address,undefined)
  else()
    target_link_options(gpuvet_options INTERFACE
      -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
  endif()
endif()

# GCC spends a twentieth of its time collecting garbage, to save a tenth of its memory.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>")

# For code whose speed does not matter. With GCC, -Og compiles faster than -O0 does.
set(GPUVET_COLD_OPTIONS "$<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-Og>")

# The options for a single file that may use these instructions.
if(MSVC)
  set(GPUVET_AVX2_OPTIONS /arch:AVX2)
  set(GPUVET_AVX512_OPTIONS /arch:AVX512)
else()
  # GCC does not align the stack beyond 16 bytes on Windows, yet spills with aligned moves.
  if(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(unaligned_spills -Wa,-muse-unaligned-vector-move)
  endif()
  set(GPUVET_AVX2_OPTIONS -mavx2 -mfma ${unaligned_spills})
  set(GPUVET_AVX512_OPTIONS -mavx512f -mfma ${unaligned_spills})
endif()

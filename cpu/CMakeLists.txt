file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(hwy_FOUND)
  list(FILTER sources EXCLUDE REGEX "no_highway\\.cpp$")
else()
  message(STATUS "No Highway 1.0.3 or later was found: building without the cpu-tuned variants")
  list(FILTER sources EXCLUDE REGEX "(tuned|probes)\\.cpp$")
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(FILTER sources EXCLUDE REGEX "no_bf16\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "matmul/x86/[^/]*$")
endif()
add_library(photofinish_cpu STATIC ${sources})
show_folder(photofinish_cpu PUBLIC cpu)
target_link_libraries(photofinish_cpu PUBLIC photofinish_operators OpenMP::OpenMP_CXX $<TARGET_NAME_IF_EXISTS:hwy::hwy>)
target_compile_options(photofinish_cpu PRIVATE -Wno-psabi)  # A remark on GCC 4.6, for every wide vector.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Unrolled SIMD code otherwise takes several times as long to compile under ASan.
  target_compile_options(photofinish_cpu PRIVATE ${asan_by_calls} $<$<CONFIG:Debug>:-fno-inline-functions-called-once>)
endif()
# These measure the hardware's peaks, which a debug or instrumented build must not lower.
set(at_full_speed -O3 -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
set_source_files_properties(probes.cpp PROPERTIES COMPILE_OPTIONS "${at_full_speed}")
set_source_files_properties(no_highway.cpp PROPERTIES COMPILE_OPTIONS "${at_full_speed};-ffp-contract=fast")

# On x86, SIMD code is compiled for AVX-512, AVX2 and the baseline, and for SSE4 where that may be the best there is;
# the other targets add only build time. On Arm it is compiled for NEON, since an SVE vector has no fixed size and so
# cannot stand in an array.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(unused "(HWY_AVX3-1)|HWY_SSSE3")
  file(STRINGS /proc/cpuinfo has_avx2 REGEX " avx2 " LIMIT_COUNT 1)
  if(has_avx2 AND NOT PHOTOFINISH_OLD_CPUS)
    string(APPEND unused "|HWY_SSE4")
  endif()
  target_compile_definitions(photofinish_cpu PUBLIC "HWY_DISABLED_TARGETS=(${unused})")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  target_compile_definitions(photofinish_cpu PUBLIC "HWY_DISABLED_TARGETS=(HWY_NEON-1)")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(photofinish_cpu STATIC ${sources})
show_folder(photofinish_cpu PUBLIC cpu)
target_link_libraries(photofinish_cpu PUBLIC photofinish_operators OpenMP::OpenMP_CXX hwy::hwy)
# On x86, SIMD code is compiled for AVX-512, AVX2, SSE4 and the baseline. The other targets add only build time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(photofinish_cpu PUBLIC "HWY_DISABLED_TARGETS=((HWY_AVX3-1)|HWY_SSSE3)")
endif()

cmake_minimum_required(VERSION 3.22)
project(photofinish VERSION 0.1.0 LANGUAGES CXX)

option(PHOTOFINISH_CUDA "Build the GPU variants if a CUDA toolkit is found" ON)
option(PHOTOFINISH_TESTS "Build the tests" ON)
option(PHOTOFINISH_OLD_CPUS "Tune for x86 CPUs without AVX2 too, even if this one has it" $ENV{PHOTOFINISH_OLD_CPUS})
option(PHOTOFINISH_UNITY "Compile the files of each folder together, which is quicker from scratch" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # All of it also goes into a shared library.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_program(PHOTOFINISH_CCACHE ccache)
if(PHOTOFINISH_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${PHOTOFINISH_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${PHOTOFINISH_CCACHE})
endif()

include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Catalogue.cmake)
include(cmake/Layers.cmake)
include(cmake/Unity.cmake)
include(GNUInstallDirs)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # It gives these wrongly for std::string and std::vector.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-array-bounds;-Wno-stringop-overread>")
endif()
# ASan's checks as calls, which compile faster than inline ones and run more slowly.
set(asan_by_calls $<$<AND:$<CONFIG:Debug>,$<CXX_COMPILER_ID:GNU>>:--param=asan-instrumentation-with-call-threshold=0>)
# The bundle keeps its libraries in ../lib. The old RPATH tag, unlike RUNPATH, also serves their dependencies.
add_link_options(LINKER:--disable-new-dtags)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")

# The lowest layer has only headers: the public ones, and the arithmetic that CPU and GPU code share.
add_library(photofinish_operators INTERFACE)
show_folder(photofinish_operators INTERFACE operators)
target_include_directories(photofinish_operators INTERFACE include)

add_subdirectory(cpu)
add_subdirectory(kernels)
add_subdirectory(app)
include(cmake/Install.cmake)
if(PHOTOFINISH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

cmake_minimum_required(VERSION 3.25)
project(photofinish VERSION 0.1.0 LANGUAGES CXX)

option(PHOTOFINISH_CUDA "Build the GPU variants if a CUDA toolkit is found" ON)
option(PHOTOFINISH_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Unity.cmake)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>")
# The bundle keeps its libraries in ../lib. The old RPATH tag, unlike RUNPATH, also serves their dependencies.
add_link_options(LINKER:--disable-new-dtags)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")

add_subdirectory(cpu)
if(PHOTOFINISH_HAS_CUDA)
  add_subdirectory(kernels)
endif()
add_subdirectory(app)
if(PHOTOFINISH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

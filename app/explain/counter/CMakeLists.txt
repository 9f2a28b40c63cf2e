# The library that counts a kernel's accesses inside the user's program. Like the recorder, it brings its own C++
# runtime. Its patches are machine code, which each major version of the architecture needs for itself.
file(GLOB headers CONFIGURE_DEPENDS gpu/*.hpp gpu/*.cuh ../counts.hpp)
if(CMAKE_CUDA_HOST_COMPILER)
  set(host_compiler -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()
add_custom_command(OUTPUT ${generated}/patches.fatbin DEPENDS gpu/patches.cu ${headers} VERBATIM
                   COMMAND ${CMAKE_CUDA_COMPILER} ${host_compiler} -std=c++20 --fatbin --compile-as-tools-patch
                           -arch=all-major -Wno-deprecated-gpu-targets -Werror all-warnings -I ${PROJECT_SOURCE_DIR}
                           -isystem ${PHOTOFINISH_SANITIZER_HEADERS} -o ${generated}/patches.fatbin
                           ${CMAKE_CURRENT_SOURCE_DIR}/gpu/patches.cu)
configure_file(patches.cpp.in ${generated}/patches.cpp)
set_source_files_properties(${generated}/patches.cpp PROPERTIES OBJECT_DEPENDS ${generated}/patches.fatbin)

add_injected_library(photofinish_counter gpu/counter.cpp gpu/launch_follower.cpp gpu/patched_launch.cpp gpu/patched_module.cpp
                     ${generated}/patches.cpp)
show_folder(photofinish_counter PRIVATE app/explain)
show_folder(photofinish_counter PRIVATE app/record)
target_include_directories(photofinish_counter SYSTEM PRIVATE ${PHOTOFINISH_SANITIZER_HEADERS} ${CUDAToolkit_INCLUDE_DIRS})

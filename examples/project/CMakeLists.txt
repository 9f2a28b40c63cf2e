# A program with photofinish's commands, for a workload of your own. After `cmake --install build --prefix DIR`:
#
#   cmake -S examples/project -B my-build -DCMAKE_PREFIX_PATH=DIR -DCMAKE_BUILD_TYPE=Release
#   cmake --build my-build
#   my-build/histogram --size 1024..16777216
cmake_minimum_required(VERSION 3.22)
project(histogram LANGUAGES CXX CUDA)

find_package(photofinish REQUIRED)

add_executable(histogram histogram.cu)
target_link_libraries(histogram PRIVATE photofinish::photofinish)

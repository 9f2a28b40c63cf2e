# Read by find_package(photofinish). Defines photofinish::photofinish: the public header, and photofinish::main.
include(${CMAKE_CURRENT_LIST_DIR}/photofinish-targets.cmake)

string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" cxx_flags)
string(STRIP "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${build_type}}" cuda_flags)
set(has_cuda false)
set(has_npp false)

# Whatever includes a CUDA header lies in a folder named gpu. A build without the toolkit takes no_gpu instead.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources main.cpp)
if(PHOTOFINISH_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "no_gpu")
else()
  list(FILTER sources EXCLUDE REGEX "(^|/)gpu/")
endif()
if(NOT PHOTOFINISH_HAS_NPP)
  list(FILTER sources EXCLUDE REGEX "gpu/npp")
endif()

# The program needs no file beside it: it holds data/, the glossary, and the source that the pitfalls show.
file(GLOB_RECURSE texts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/app/pitfalls/experiments/*.cpp
                                          ${PROJECT_SOURCE_DIR}/data/* ${PROJECT_SOURCE_DIR}/docs/glossary.md)
set(embedded ${PROJECT_BINARY_DIR}/generated/embedded.cpp)
add_custom_command(OUTPUT ${embedded} DEPENDS ${texts} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${embedded}
                           "-DFILES=${texts}" -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

add_library(photofinish_app STATIC ${sources} ${embedded})
compile_by_folder(photofinish_app "^workloads/[^/]*$|embedded")  # Each workload has the same private names.
target_link_libraries(photofinish_app PUBLIC photofinish_cpu OpenCV::modules OpenBLAS::OpenBLAS fmt::fmt
                                             nlohmann_json::nlohmann_json CLI11::CLI11 resolv ${CMAKE_DL_LIBS})
if(PHOTOFINISH_HAS_CUDA)
  set(has_cuda true)
  target_link_libraries(photofinish_app PUBLIC photofinish_kernels CUDA::cudart_static CUDA::cublas CUDA::nvtx3)
endif()
if(PHOTOFINISH_HAS_NPP)
  set(has_npp true)
  target_link_libraries(photofinish_app PUBLIC CUDA::nppc CUDA::nppial CUDA::nppicc CUDA::nppidei CUDA::nppif
                                               CUDA::nppig CUDA::nppist)
endif()

configure_file(machine/build.hpp.in ${PROJECT_BINARY_DIR}/generated/build.hpp)
set(commit_header ${PROJECT_BINARY_DIR}/generated/commit.hpp)
add_custom_target(photofinish_commit BYPRODUCTS ${commit_header} COMMENT "Reading the commit" VERBATIM
                  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_header}
                          -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake)
add_dependencies(photofinish_app photofinish_commit)

add_executable(photofinish main.cpp)
target_link_libraries(photofinish PRIVATE photofinish_app)

# The installed program finds its libraries where the build did.
set_target_properties(photofinish PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS photofinish)

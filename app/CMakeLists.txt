if(PHOTOFINISH_HAS_CUDA)
  set(cuda_libraries CUDA::cudart_static CUDA::cublas CUDA::cublasLt)
endif()
if(PHOTOFINISH_HAS_NPP)
  list(APPEND cuda_libraries CUDA::nppc CUDA::nppial CUDA::nppicc CUDA::nppidei CUDA::nppif CUDA::nppig CUDA::nppim
                             CUDA::nppist CUDA::nppitc)
endif()

# From the bottom up. docs/architecture.md says what each is for.
add_layer(support   USES operators LIBRARIES fmt::fmt OpenMP::OpenMP_CXX)
add_layer(record    USES support LIBRARIES nlohmann_json::nlohmann_json)
add_layer(machine   USES record cpu kernels LIBRARIES OpenCV::modules OpenBLAS::OpenBLAS ${cuda_libraries}
                                                      ${CMAKE_DL_LIBS})
add_layer(images    USES support LIBRARIES OpenCV::modules TIFF::TIFF)
add_layer(engine    USES machine images LIBRARIES resolv)
add_layer(report    USES record)
add_layer(pitfalls  USES engine)
add_layer(check     USES machine LIBRARIES LibDw::LibDw ${CMAKE_DL_LIBS})
add_layer(explain   USES check engine)
add_layer(workloads USES engine)
add_layer(user      USES engine LIBRARIES ${CMAKE_DL_LIBS})
add_layer(cli       USES workloads user pitfalls explain report LIBRARIES CLI11::CLI11)

# Nothing in these is timed, and they take half as long to build so.
foreach(layer record report user check explain cli)
  target_compile_options(photofinish_${layer} PRIVATE $<$<CONFIG:Release>:-O1> $<$<CONFIG:Debug>:-Og> ${asan_by_calls})
endforeach()

# The longest file of the last layer. With the rest, it would keep one core busy after the others have finished.
set_source_files_properties(cli/command_line.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(generated ${PROJECT_BINARY_DIR}/generated)
target_include_directories(photofinish_support PUBLIC ${generated})

write_catalogue(${generated})
target_sources(photofinish_workloads PRIVATE ${generated}/catalogue.cpp)

# The program needs no file beside it: it holds data/, the public header, the glossary and the pitfalls' source.
file(GLOB_RECURSE texts CONFIGURE_DEPENDS pitfalls/experiments/*.cpp ${PROJECT_SOURCE_DIR}/data/*
                                          ${PROJECT_SOURCE_DIR}/include/* ${PROJECT_SOURCE_DIR}/docs/glossary.md)
add_custom_command(OUTPUT ${generated}/embedded.cpp DEPENDS ${texts} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}/embedded.cpp
                           "-DFILES=${texts}" -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
target_sources(photofinish_support PRIVATE ${generated}/embedded.cpp)

add_subdirectory(check/recorder)
embed_library(check recorder)
if(sanitizer_folder)
  add_subdirectory(explain/counter)
endif()
embed_library(explain counter)

# What the program knows of its own build.
string(TOUPPER ${CMAKE_BUILD_TYPE} build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" cxx_flags)
string(STRIP "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${build_type}}" cuda_flags)
configure_file(support/build.hpp.in ${generated}/build.hpp)
add_custom_target(photofinish_commit BYPRODUCTS ${generated}/commit.hpp COMMENT "Reading the commit" VERBATIM
                  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${generated}/commit.hpp
                          -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake)
add_dependencies(photofinish_machine photofinish_commit)

add_executable(photofinish main.cpp)
target_link_libraries(photofinish PRIVATE photofinish_cli)

# The library keeps all that it is made of to itself, so a user's program needs none of our dependencies to build.
add_library(photofinish_library SHARED library.cpp)
set_target_properties(photofinish_library PROPERTIES OUTPUT_NAME photofinish EXPORT_NAME photofinish
                                                     LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(photofinish_library PRIVATE photofinish_cli)
target_link_options(photofinish_library PRIVATE LINKER:--exclude-libs,ALL INTERFACE LINKER:--allow-shlib-undefined)
target_include_directories(photofinish_library INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(photofinish_library INTERFACE cxx_std_17)
add_dependencies(photofinish photofinish_library)  # Python loads it.

# Without the toolkit only the headers are left, which need none.
if(NOT PHOTOFINISH_HAS_CUDA)
  add_library(photofinish_kernels INTERFACE)
  show_folder(photofinish_kernels INTERFACE kernels)
  target_link_libraries(photofinish_kernels INTERFACE photofinish_operators)
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
add_library(photofinish_kernels STATIC ${sources})
show_folder(photofinish_kernels PUBLIC kernels)
target_link_libraries(photofinish_kernels PUBLIC photofinish_operators)

# Line numbers let Nsight show the source, and cost no speed. One file is built for debugging, on purpose.
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -lineinfo)
set_source_files_properties(pitfalls/debug_product.cu PROPERTIES COMPILE_OPTIONS -G)

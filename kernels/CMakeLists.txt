file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
add_library(photofinish_kernels STATIC ${sources})

# Line numbers let Nsight show the source, and cost no speed. One file is built for debugging, on purpose.
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -lineinfo)
set_source_files_properties(pitfalls/debug_product.cu PROPERTIES COMPILE_OPTIONS -G)

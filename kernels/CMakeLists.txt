file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
add_library(photofinish_kernels STATIC ${sources})
target_compile_options(photofinish_kernels PRIVATE -lineinfo)  # Lets Nsight show source lines; costs no speed.

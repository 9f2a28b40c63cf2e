# The library that is loaded into the user's program. It takes nothing of C++'s runtime with it, since the program
# may have another, and no sanitizer. Without CUPTI it has only the clocks, which is enough for the tests.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(photofinish_recorder MODULE ${sources})
show_folder(photofinish_recorder PRIVATE app/check)
target_compile_options(photofinish_recorder PRIVATE -fno-exceptions -fno-threadsafe-statics -fno-sanitize=all)
target_link_options(photofinish_recorder PRIVATE -fno-sanitize=all -static-libgcc -static-libstdc++ -s
                                                 LINKER:--exclude-libs,ALL,-z,now)
target_link_libraries(photofinish_recorder PRIVATE ${CMAKE_DL_LIBS} pthread)
set_target_properties(photofinish_recorder PROPERTIES SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY ${generated})
if(cupti_folder)
  file(GLOB sources CONFIGURE_DEPENDS gpu/*.cpp)
  target_sources(photofinish_recorder PRIVATE ${sources})
  target_include_directories(photofinish_recorder SYSTEM PRIVATE ${PHOTOFINISH_CUPTI_HEADERS} ${CUDAToolkit_INCLUDE_DIRS})
endif()

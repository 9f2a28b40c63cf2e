# Each layer of the program is a target that sees only its own folder and those of the layers that it uses. The
# root of the tree is on nobody's include path; a link to the folder stands in for it. So an include against the
# grain does not compile.
function(show_folder target scope folder)
  set(view ${PROJECT_BINARY_DIR}/layers/${target})
  get_filename_component(parent ${view}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope} ${view})
endfunction()

# The sources under the current folder's `folder`. Whatever includes a CUDA header lies in a folder named gpu; a
# build without the toolkit takes no_gpu.cpp instead.
function(sources_under folder result)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  if(PHOTOFINISH_HAS_CUDA)
    list(FILTER sources EXCLUDE REGEX "no_gpu")
  else()
    list(FILTER sources EXCLUDE REGEX "(^|/)gpu/")
  endif()
  if(NOT PHOTOFINISH_HAS_NPP)
    list(FILTER sources EXCLUDE REGEX "gpu/npp")
  endif()
  if(NOT nvjpeg_folder)
    list(FILTER sources EXCLUDE REGEX "gpu/nvjpeg")
  endif()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# add_layer(NAME USES layer... LIBRARIES target...): the target photofinish_NAME, from the folder app/NAME.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  sources_under(${name} sources)
  list(FILTER sources EXCLUDE REGEX "recorder/|counter/")  # Those are libraries of their own.
  add_library(photofinish_${name} STATIC ${sources})
  show_folder(photofinish_${name} PUBLIC app/${name})
  list(TRANSFORM layer_USES PREPEND photofinish_)
  target_link_libraries(photofinish_${name} PUBLIC ${layer_USES} ${layer_LIBRARIES})
  compile_by_folder(photofinish_${name})
endfunction()

# A library that is loaded into the user's program. It shares no C++ runtime with it, since the program may have
# another, and has no sanitizer.
function(add_injected_library target)
  add_library(${target} MODULE ${ARGN})
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all -static-libgcc -static-libstdc++ -s
                                        LINKER:--exclude-libs,ALL,-z,now)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS} pthread)
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON LIBRARY_OUTPUT_DIRECTORY ${generated})
endfunction()

# Gives a layer the function NAME_library(), which returns the bytes of the target photofinish_NAME, if there is one.
function(embed_library layer name)
  set(library ${generated}/libphotofinish_${name}.so)
  if(TARGET photofinish_${name})
    set(bytes ".incbin \"${library}\"")
    set_source_files_properties(${generated}/${name}_library.cpp PROPERTIES OBJECT_DEPENDS ${library})
  endif()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded_library.cpp.in ${generated}/${name}_library.cpp)
  target_sources(photofinish_${layer} PRIVATE ${generated}/${name}_library.cpp)
endfunction()

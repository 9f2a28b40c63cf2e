# Compiles the files of each folder together, which takes a third of the time: they share most of their templates.
# Private names must therefore differ within a folder. Files that match `apart` stay on their own.
function(compile_by_folder target apart)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  list(FILTER files EXCLUDE REGEX "${apart}")
  foreach(file IN LISTS files)
    get_filename_component(folder ${file} DIRECTORY)
    string(MAKE_C_IDENTIFIER "in/${folder}" group)
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

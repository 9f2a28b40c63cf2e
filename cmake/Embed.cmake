# Run when a file of FILES changes: writes OUTPUT, which defines what app/support/embedded.hpp declares.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  file(RELATIVE_PATH name ${SOURCE_DIR} ${file})
  string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"app/support/embedded.hpp\"

const photofinish::EmbeddedFiles& photofinish::embedded_files() {
  static const EmbeddedFiles files{
${entries}  };
  return files;
}
")

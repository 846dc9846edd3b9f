# A script: writes OUTPUT, a source file that holds every file in FOLDER.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*.html ${FOLDER}/*.css ${FOLDER}/*.js ${FOLDER}/*.svg)
set(entries "")
foreach(name ${names})
  file(READ ${FOLDER}/${name} contents)
  string(APPEND entries "      {\"${name}\", R\"embedded(${contents})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"app/console/web_files.hpp\"

std::span<const penstock::web_file> penstock::web_files() {
  static constexpr web_file all[] = {
${entries}  };
  return all;
}
")

# penstock_fuzzer(NAME SOURCE...). Sanitizers make compiling slow, so each takes only what it needs.
function(penstock_fuzzer name)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  list(TRANSFORM ARGN APPEND .cpp REGEX "^[a-z_/]+$")
  add_executable(${name} tests/fuzz/${name}.cpp ${ARGN})
  # Warnings are the ordinary build's concern.
  target_compile_options(${name} PRIVATE ${sanitizers} -O1 -gline-tables-only -w)
  target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(${name} PRIVATE ${sanitizers})
  target_link_libraries(${name} PRIVATE fmt::fmt PkgConfig::xxhash ${format_libraries})
endfunction()

file(GLOB decoders CONFIGURE_DEPENDS connectors/formats/*.cpp)
set(common core/assert core/diagnostic core/row core/schema core/text)
penstock_fuzzer(decoder_fuzzer ${common} ${decoders}
                core/canonical core/fit core/json_form core/mysql_type)
penstock_fuzzer(replay_fuzzer ${common} core/sql_lexer core/sql_words
                replay/log_clock replay/log_lines replay/log_parser
                replay/sql_nature replay/sql_tables replay/sql_template replay/sql_terms)

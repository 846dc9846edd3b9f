# Sanitizers make compiling slow, so this takes only the parts of core/ that values pass through.
file(GLOB fuzzed CONFIGURE_DEPENDS connectors/formats/*.cpp tests/fuzz/*.cpp)
foreach(name assert canonical diagnostic fit json_form mysql_type row schema text)
  list(APPEND fuzzed core/${name}.cpp)
endforeach()

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_executable(decoder_fuzzer ${fuzzed})
# Warnings are the ordinary build's concern.
target_compile_options(decoder_fuzzer PRIVATE ${sanitizers} -O1 -gline-tables-only -w)
target_compile_definitions(decoder_fuzzer PRIVATE _GLIBCXX_ASSERTIONS)
target_link_options(decoder_fuzzer PRIVATE ${sanitizers})
target_link_libraries(decoder_fuzzer PRIVATE fmt::fmt ${format_libraries})

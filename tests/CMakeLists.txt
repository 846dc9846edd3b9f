find_package(Catch2 REQUIRED)

add_custom_target(tests)
add_subdirectory(simulation)

# Tests are many and short: compiling them quickly matters more than running them quickly.
add_compile_options(-O0)

# A program's files instantiate the same templates, so they compile and lint several times as fast
# in one piece. No two of them may then use the same name for their own helpers.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)


file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
# Catch's implementation must be the first to include its header.
set_target_properties(test_support PROPERTIES UNITY_BUILD OFF)
target_link_libraries(test_support PUBLIC Catch2::Catch2 penstock_core absl::strings PkgConfig::rdkafka)
target_compile_definitions(test_support PRIVATE PENSTOCK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Real databases, and the program as a process.
file(GLOB rig CONFIGURE_DEPENDS rig/*.cpp)
add_library(test_rig STATIC ${rig})
target_link_libraries(test_rig PUBLIC test_support penstock_connectors nlohmann_json::nlohmann_json)
target_compile_definitions(test_rig PRIVATE PENSTOCK_PROGRAM="$<TARGET_FILE:penstock>")

# penstock_tests(FOLDER LIBRARY...) makes one program of a folder's tests.
function(penstock_tests folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_tests ${${name}_choice})
  add_dependencies(tests ${name}_tests)
endfunction()

penstock_tests(core)
penstock_tests(config penstock_config)
penstock_tests(state penstock_state PkgConfig::rocksdb)
penstock_tests(connectors/formats penstock_formats PkgConfig::avro)
target_compile_definitions(formats_tests PRIVATE
                           PENSTOCK_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds")
set_target_properties(formats_tests PROPERTIES UNITY_BUILD OFF) # Each format has the same helpers.
penstock_tests(connectors/file penstock_file)
penstock_tests(connectors/kafka penstock_kafka PkgConfig::rdkafka)
penstock_tests(connectors/oracle penstock_mysql penstock_oracle)
penstock_tests(connectors/sql test_rig)
add_dependencies(sql_tests penstock)
penstock_tests(app test_rig penstock_state)
add_dependencies(app_tests penstock)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
set(migration_choice ~[alone])
penstock_tests(migration test_rig penstock_migration PkgConfig::httplib)
add_dependencies(migration_tests penstock)
# For a moment it makes the server a replica, which the other tests' jobs would refuse as a source.
add_test(NAME migration_alone COMMAND migration_tests [alone])
set_tests_properties(migration_alone PROPERTIES RUN_SERIAL ON)
penstock_tests(pipelines test_rig PkgConfig::httplib)
add_dependencies(pipelines_tests penstock)
penstock_tests(stores test_rig PkgConfig::httplib)
add_dependencies(stores_tests penstock)
file(GLOB browser CONFIGURE_DEPENDS browser/*.cpp)
add_library(test_browser STATIC ${browser})
target_link_libraries(test_browser PUBLIC test_rig PkgConfig::httplib)
penstock_tests(console test_browser)
add_dependencies(console_tests penstock)
penstock_tests(cutover test_rig)
add_dependencies(cutover_tests penstock)
penstock_tests(producers test_rig)
add_dependencies(producers_tests penstock)
target_compile_definitions(producers_tests PRIVATE
    PENSTOCK_CANAL_DRIVER="${CMAKE_CURRENT_SOURCE_DIR}/producers/CanalMessages.java")
penstock_tests(engines test_rig)
add_dependencies(engines_tests penstock)
target_compile_definitions(engines_tests PRIVATE PENSTOCK_ENGINES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/engines")

penstock_tests(replay test_rig penstock_replay ZLIB::ZLIB)
add_dependencies(replay_tests penstock)
target_compile_definitions(replay_tests PRIVATE PENSTOCK_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# These read a whole server's log, and so what any other test does meanwhile. Debezium stops at a
# date such as 30 February even in a database that it is not to capture.
set_tests_properties(producers engines replay PROPERTIES RUN_SERIAL ON)

file(GLOB benchmark CONFIGURE_DEPENDS bench/*.cpp)
add_executable(benchmark ${benchmark})
# One measurement runs the pipeline within this program. The linker keeps the first copy of each
# inline function, so the optimised ones must come first.
target_compile_options(benchmark PRIVATE -O2)
target_link_libraries(benchmark PRIVATE penstock_actors penstock_formats penstock_kafka penstock_core
                                        penstock_replay test_browser ZLIB::ZLIB)
add_dependencies(benchmark penstock)
add_dependencies(tests benchmark) # Built with the tests so that it cannot rot, and never run by them.

# Run by scripts/chaos.sh, since it restarts the servers.
file(GLOB chaos CONFIGURE_DEPENDS chaos/*.cpp)
add_executable(chaos ${chaos})
target_link_libraries(chaos PRIVATE test_rig)
target_compile_definitions(chaos PRIVATE PENSTOCK_SERVICES="${PROJECT_SOURCE_DIR}/scripts/services.sh")
add_dependencies(chaos penstock)
add_dependencies(tests chaos)

# scripts/fuzz.sh builds the fuzzer itself. This keeps its source compiling, and shows it to the linter.
add_library(fuzzer_source OBJECT fuzz/decoder_fuzzer.cpp fuzz/replay_fuzzer.cpp)
set_target_properties(fuzzer_source PROPERTIES UNITY_BUILD OFF)
target_link_libraries(fuzzer_source PRIVATE penstock_formats)
add_dependencies(tests fuzzer_source)

# The same for what scripts/sanitize.sh links into the program.
add_library(tsan_source OBJECT tsan/c11_threads.cpp)
add_dependencies(tests tsan_source)

# Two types of one name link without complaint, and then share their inline functions. With all
# headers in one file, the compiler refuses them.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ../actors/*.hpp ../app/*.hpp ../config/*.hpp
     ../connectors/*.hpp ../core/*.hpp ../migration/*.hpp ../replay/*.hpp ../state/*.hpp)
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"")
list(JOIN headers "\n" includes)
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${includes}\n")
add_library(all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
target_link_libraries(all_headers PRIVATE penstock_core spdlog::spdlog PkgConfig::libpq PkgConfig::lua
                                          PkgConfig::mariadb PkgConfig::toml)
add_dependencies(tests all_headers)

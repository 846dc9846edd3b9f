cmake_minimum_required(VERSION 3.25)
project(penstock VERSION 0.1.0 LANGUAGES CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

# penstock_folder(FOLDER [PUBLIC ...] [PRIVATE ...]) makes a library of one folder's sources.
function(penstock_folder folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(penstock_${name} STATIC ${sources})
  target_link_libraries(penstock_${name} ${ARGN})
endfunction()

penstock_folder(core PUBLIC fmt::fmt absl::flat_hash_map absl::flat_hash_set
                     PRIVATE absl::strings simdjson::simdjson utf8cpp PkgConfig::xxhash
                             nlohmann_json::nlohmann_json ZLIB::ZLIB OpenSSL::Crypto)
penstock_folder(config PUBLIC penstock_core
                       PRIVATE PkgConfig::toml PkgConfig::uriparser PkgConfig::edlib PkgConfig::xxhash absl::strings
                               absl::time nlohmann_json::nlohmann_json)
penstock_folder(state PUBLIC penstock_core PRIVATE PkgConfig::rocksdb PkgConfig::xxhash)

set(format_libraries simdjson::simdjson nlohmann_json::nlohmann_json PkgConfig::avro PkgConfig::gmp
                     absl::strings absl::time utf8cpp OpenSSL::Crypto)
penstock_folder(connectors/formats PUBLIC penstock_config PRIVATE ${format_libraries})
penstock_folder(connectors/file PUBLIC penstock_config PRIVATE ZLIB::ZLIB)
penstock_folder(connectors/kafka PUBLIC penstock_config
                                 PRIVATE PkgConfig::rdkafka PkgConfig::xxhash spdlog::spdlog)
penstock_folder(connectors/records PUBLIC penstock_config nlohmann_json::nlohmann_json
                                   PRIVATE OpenSSL::Crypto)
penstock_folder(connectors/sql PUBLIC penstock_records PRIVATE PkgConfig::xxhash)
penstock_folder(connectors/odbc PUBLIC penstock_sql PRIVATE PkgConfig::odbc)
penstock_folder(connectors/oracle PUBLIC penstock_odbc)
penstock_folder(connectors/postgresql PUBLIC penstock_odbc PRIVATE PkgConfig::libpq)
penstock_folder(connectors/mysql PUBLIC penstock_sql PRIVATE ${MYSQL_CONNECTOR} PkgConfig::mariadb)
penstock_folder(connectors/sqlite PUBLIC penstock_sql PRIVATE PkgConfig::sqlite)
penstock_folder(connectors/http PUBLIC penstock_config PRIVATE CURL::libcurl)
penstock_folder(connectors/store PUBLIC penstock_formats penstock_sqlite)
penstock_folder(connectors/elasticsearch PUBLIC penstock_store penstock_http)
penstock_folder(connectors/hbase PUBLIC penstock_elasticsearch)
penstock_folder(connectors/jsonl PUBLIC penstock_store penstock_kafka)
penstock_folder(connectors/lua PUBLIC penstock_core PRIVATE PkgConfig::lua)
penstock_folder(connectors PUBLIC penstock_file penstock_hbase penstock_jsonl penstock_lua
                                  penstock_mysql penstock_oracle penstock_postgresql
                           PRIVATE CURL::libcurl)

penstock_folder(migration PUBLIC penstock_connectors penstock_state
                          PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash spdlog::spdlog
                                  Threads::Threads)

penstock_folder(replay PUBLIC penstock_migration
                       PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash absl::strings absl::time
                               ZLIB::ZLIB ${CSV_LIBRARY})

penstock_folder(actors PUBLIC penstock_connectors penstock_state
                       PRIVATE ${CAF_CORE} spdlog::spdlog Threads::Threads)

# Rows are made on one thread and freed on another, which is slow with glibc's allocator.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_libraries(penstock_actors PUBLIC PkgConfig::jemalloc)
endif()

file(GLOB web_files CONFIGURE_DEPENDS app/console/web/*)
add_custom_command(OUTPUT web_files.cpp DEPENDS ${web_files} cmake/embed.cmake
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/app/console/web
                           -DOUTPUT=web_files.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)

file(GLOB commands CONFIGURE_DEPENDS app/*.cpp app/console/*.cpp app/replay/*.cpp)
add_executable(penstock ${commands} web_files.cpp)
target_compile_definitions(penstock PRIVATE PENSTOCK_VERSION="${PROJECT_VERSION}")
target_link_libraries(penstock PRIVATE penstock_actors penstock_replay CLI11::CLI11
                                       nlohmann_json::nlohmann_json absl::time spdlog::spdlog
                                       OpenSSL::Crypto PkgConfig::httplib PkgConfig::prometheus)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  target_sources(penstock PRIVATE tests/tsan/c11_threads.cpp)
endif()

include(cmake/packaging.cmake)

option(PENSTOCK_FUZZ "Define the fuzzer, which needs Clang" OFF)
if(PENSTOCK_FUZZ)
  include(cmake/fuzzer.cmake)
endif()

option(BUILD_TESTING "Define the tests and the benchmark" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()

# Everything comes from Debian; scripts/build.sh lists the packages.
foreach(package absl CLI11 CURL fmt nlohmann_json OpenSSL PkgConfig simdjson spdlog Threads
                utf8cpp ZLIB)
  find_package(${package} REQUIRED)
endforeach()

pkg_check_modules(avro REQUIRED IMPORTED_TARGET avro-c)
pkg_check_modules(edlib REQUIRED IMPORTED_TARGET edlib-1)
pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmpxx)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.4-c++)
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET libmariadb)
pkg_check_modules(odbc REQUIRED IMPORTED_TARGET odbc)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)
pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET rocksdb)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(uriparser REQUIRED IMPORTED_TARGET liburiparser)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# These ship no description of themselves.
find_library(CAF_CORE caf_core REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(MYSQL_CONNECTOR mysqlcppconn REQUIRED)

#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Installs what the build needs, and builds the named targets (default: the program) in build/.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}

source "$scripts/lib/packages.sh"

install_packages g++ cmake ninja-build pkg-config ccache catch2 \
    libabsl-dev libavro-dev libboost-context-dev libcaf-dev libcli11-dev libedlib-dev libgmp-dev \
    libjemalloc-dev libmysqlcppconn-dev librdkafka-dev librocksdb-dev libsimdjson-dev libspdlog-dev \
    libsqlite3-dev libssl-dev libtomlplusplus-dev liburiparser-dev libutfcpp-dev libxxhash-dev \
    libcpp-httplib-dev libcurl4-openssl-dev liblua5.4-dev libpq-dev nlohmann-json3-dev tzdata \
    libcsv-dev libmariadb-dev prometheus-cpp-dev unixodbc-dev zlib1g-dev

if [[ ! -f $root/build/build.ninja ]]; then
    cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING >&2
fi
cmake --build "$root/build" --parallel "$(nproc)" --target "${@:-penstock}" >&2

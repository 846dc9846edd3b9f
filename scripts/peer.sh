#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Installs the benchmark's peer, Kafka Connect with Debezium's JDBC sink and the drivers for MySQL
# and PostgreSQL, and prints the folder of its jars, for PENSTOCK_BENCH_PEER.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts cache=${XDG_CACHE_HOME:-$HOME/.cache}/penstock

source "$scripts/lib/packages.sh"
source "$scripts/services/java.sh"

install_packages default-jre-headless maven curl
download_jars peer
jar_folder peer

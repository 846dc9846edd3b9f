#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Measures against real Kafka and MySQL: `bench.sh [speed|memory|pauses]`. Run nothing else.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}

source "$scripts/lib/servers.sh"

"$scripts/build.sh" benchmark
borrow_servers kafka mysql
if [[ -z ${PENSTOCK_TEST_KAFKA:-} || -z ${PENSTOCK_TEST_MYSQL:-} ]]; then
    echo "bench.sh needs both Kafka and MySQL" >&2
    exit 1
fi
"$root/build/tests/benchmark" "$@"

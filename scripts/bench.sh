#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Measures against real Kafka and MySQL, and leaves figures.json and speed.svg in build/bench.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}
readonly parts=(inserts mix hot shapes pipeline memory latency idle pauses verify)

source "$scripts/lib/packages.sh"
source "$scripts/lib/servers.sh"

(($# > 0)) || set -- "${parts[@]}"
for part in "$@"; do
    [[ " ${parts[*]} " == *" $part "* ]] || {
        echo "usage: bench.sh [PART...], with parts from: ${parts[*]}" >&2
        exit 2
    }
done

# check_count VARIABLE LEAST MOST
check_count() {
    local given=${!1:-$2}
    [[ $given =~ ^[1-9][0-9]{0,8}$ ]] && ((given >= $2 && given <= $3)) && return
    echo "$1 is '$given': give plain digits, from $2 to $3. Nothing was run." >&2
    exit 2
}
check_count PENSTOCK_EVENTS 1000 100000000
check_count PENSTOCK_ROUNDS 1 100

"$scripts/build.sh" benchmark
PENSTOCK_BENCH_PEER=$("$scripts/peer.sh")
export PENSTOCK_BENCH_PEER PENSTOCK_RESULTS=${PENSTOCK_RESULTS:-$root/build/bench}
mkdir -p -- "$PENSTOCK_RESULTS"
servers=(kafka mysql)
if [[ " $* " == *" verify "* ]]; then
    install_packages percona-toolkit
    servers+=(mariadb)
fi
borrow_servers "${servers[@]}"
if [[ -z ${PENSTOCK_TEST_KAFKA:-} || -z ${PENSTOCK_TEST_MYSQL:-} ]]; then
    echo "bench.sh needs both Kafka and MySQL" >&2
    exit 1
fi
"$root/build/tests/benchmark" "$(IFS=, && echo "$*")"
echo "The results are in $PENSTOCK_RESULTS"

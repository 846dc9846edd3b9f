#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Measures against real Kafka and MySQL, and leaves figures.json and speed.svg in build/bench.
# `postgresql` and `console` measure against PostgreSQL instead, and `replay` needs no server.
# Each of the three runs by itself.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}
readonly parts=(inserts mix hot shapes pipeline memory latency idle pauses verify)
readonly works=(inserts mix reuse hot)

source "$scripts/lib/packages.sh"
source "$scripts/lib/servers.sh"

usage() {
    cat >&2 <<END
usage: bench.sh [PART...], with parts from: ${parts[*]}
       bench.sh postgresql [--no-peer] [WORK...], with work from: ${works[*]}
       bench.sh console
       bench.sh replay
END
    exit 2
}

engine=mysql
has_peer=true
case ${1:-} in
postgresql)
    engine=postgresql
    export PENSTOCK_BENCH_WORK=
    for word in "${@:2}"; do
        if [[ $word == --no-peer ]]; then
            has_peer=false
        else
            [[ " ${works[*]} " == *" $word "* ]] || usage
            PENSTOCK_BENCH_WORK+=" $word"
        fi
    done
    set -- postgresql
    ;;
replay)
    (($# == 1)) || usage
    install_packages chromium chromium-driver percona-toolkit
    has_peer=false
    ;;
console)
    (($# == 1)) || usage
    engine=postgresql
    has_peer=false
    ;;
*)
    (($# > 0)) || set -- "${parts[@]}"
    for part in "$@"; do
        [[ " ${parts[*]} " == *" $part "* ]] || usage
    done
    ;;
esac
[[ $engine == mysql ]] || export PENSTOCK_EVENTS=${PENSTOCK_EVENTS:-200000}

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
PENSTOCK_BENCH_PEER=
if $has_peer; then
    PENSTOCK_BENCH_PEER=$("$scripts/peer.sh")
fi
export PENSTOCK_BENCH_PEER PENSTOCK_RESULTS=${PENSTOCK_RESULTS:-$root/build/bench}
mkdir -p -- "$PENSTOCK_RESULTS"
[[ $1 != replay ]] || exec "$root/build/tests/benchmark" replay
servers=(kafka "$engine")
if [[ " $* " == *" verify "* ]]; then
    install_packages percona-toolkit
    servers+=(mariadb)
fi
borrow_servers "${servers[@]}"
address=PENSTOCK_TEST_${engine^^}
if [[ -z ${PENSTOCK_TEST_KAFKA:-} || -z ${!address:-} ]]; then
    echo "bench.sh needs both kafka and $engine" >&2
    exit 1
fi
"$root/build/tests/benchmark" "$(IFS=, && echo "$*")"
echo "The results are in $PENSTOCK_RESULTS"

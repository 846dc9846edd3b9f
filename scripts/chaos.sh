#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Runs three nodes against real Kafka and MySQL while faults strike, then compares every row.
# It kills and restarts this checkout's servers, so run no other test meanwhile.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}

source "$scripts/lib/servers.sh"

export PENSTOCK_FAULTS=200 PENSTOCK_SEED=0
while (($# > 0)); do
    if [[ $1 =~ ^--(faults|seed)$ && ${2:-} =~ ^[0-9]{1,9}$ ]]; then
        name=${1#--}
        printf -v "PENSTOCK_${name^^}" %s "$2"
        shift 2
    else
        echo "Usage: ${0##*/} [--faults N] [--seed N]    (default: 200 faults, seed 0)" >&2
        exit 2
    fi
done

"$scripts/build.sh" chaos
# MariaDB stands in where MySQL cannot be installed.
borrow_servers kafka mariadb mysql
if [[ -z ${PENSTOCK_TEST_KAFKA:-} || -z ${PENSTOCK_TEST_MYSQL:-}${PENSTOCK_TEST_MARIADB:-} ]]; then
    echo "chaos: skipped, since it needs Kafka and a database server" >&2
    exit 77
fi
"$root/build/tests/chaos" || exit 1

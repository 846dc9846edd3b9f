#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Runs three nodes against real Kafka and a database while faults strike, then compares every row.
# It kills and restarts this checkout's servers, so run no other test meanwhile.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}

source "$scripts/lib/servers.sh"

export PENSTOCK_FAULTS=200 PENSTOCK_SEED=0 PENSTOCK_ENGINE=
while (($# > 0)); do
    if [[ $1 =~ ^--(faults|seed)$ && ${2:-} =~ ^[0-9]{1,9}$ ]] ||
        [[ $1 == --engine && ${2:-} =~ ^(mysql|mariadb|portable|postgresql|odbc)$ ]]; then
        name=${1#--}
        printf -v "PENSTOCK_${name^^}" %s "$2"
        shift 2
    else
        cat >&2 <<END
Usage: ${0##*/} [--faults N] [--seed N] [--engine NAME]    (default: 200 faults, seed 0, mysql)
Engines: mysql, mariadb, postgresql, odbc (PostgreSQL through its ODBC driver), and
         portable (MySQL under the statements that TiDB and OceanBase get)
END
        exit 2
    fi
done

"$scripts/build.sh" chaos
case $PENSTOCK_ENGINE in
    odbc) server=postgresql ;;
    portable) server=mysql ;;
    *) server=$PENSTOCK_ENGINE ;;
esac
if [[ -n $server ]]; then
    borrow_servers kafka "$server"
else
    borrow_servers kafka mariadb mysql
    # MariaDB stands in where MySQL cannot be installed.
    [[ -n ${PENSTOCK_TEST_MYSQL:-} ]] && server=mysql || server=mariadb
    PENSTOCK_ENGINE=$server
fi
address=PENSTOCK_TEST_${server^^}
if [[ -z ${PENSTOCK_TEST_KAFKA:-} || -z ${!address:-} ]]; then
    echo "chaos: skipped, since it needs Kafka and a database server" >&2
    exit 77
fi
"$root/build/tests/chaos" || exit 1

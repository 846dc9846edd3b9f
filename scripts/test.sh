#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Installs what is missing, builds, starts the servers, runs every test, and stops them.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts root=${scripts%/*}
readonly skipped=77

source "$scripts/lib/packages.sh"
source "$scripts/lib/servers.sh"

# real_chain [OPTION...]
real_chain() {
    echo "The real chain $*"
    "$scripts/demo.sh" "$@" || (($? == skipped))
}

install_packages chromium chromium-driver groff-base percona-toolkit sysbench
"$scripts/build.sh" penstock tests
borrow_servers kafka connect mariadb mysql postgresql opensearch hbase
if PENSTOCK_TEST_CANAL=$("$scripts/canal.sh"); then
    export PENSTOCK_TEST_CANAL
elif [[ ${CI:-} == true ]]; then
    exit 1
fi

ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure --timeout 1800
grep '^SKIPPED' "$root/build/Testing/Temporary/LastTest.log" | sort --unique || true

echo "The example, as the README shows it"
example=$("$scripts/run.sh")
while IFS= read -r line; do
    grep --quiet --fixed-strings --line-regexp -- "$line" "$root/README.md" || {
        echo "README.md lacks this line of run.sh's output: $line" >&2
        exit 1
    }
done <<<"$example"

real_chain
real_chain --kill --schemas
for migration in merge new-ids rehash; do
    echo "The migration $migration"
    "$scripts/migrate.sh" "$migration" --small || (($? == skipped))
done
"$scripts/check-monitoring.sh"
echo "Chaos"
"$scripts/chaos.sh" --faults 20 || (($? == skipped))
echo "Chaos on PostgreSQL"
"$scripts/chaos.sh" --faults 14 --engine postgresql || (($? == skipped))
echo "All tests passed."

#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Times `copy` against `mysqldump | mysql`, and how long a cut-over stops the writes.
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts

source "$scripts/migrate/harness.sh"

readonly tools=$cache/mysql-client-$version
readonly least_speed_percent=150 most_pause_ms=5000

# The client has users of its own, among the many whose orders only fill the table.
users=1000 client_rows="user_id <= $users" last_id=0
# Unlike those of migrate.sh, these servers are durable and have the tests' buffer pool. With the
# default redo log of 100 MB, both loads would mostly wait for its checkpoints.
database_options=(--innodb-redo-log-capacity=1G)
copy_only=false results=() first_pause_ms='' first_rows=''

usage() {
    cat <<END
Usage: ${0##*/} [--copy-only] [ROWS...]

  ROWS          the table's sizes, from 10000 (default: 1000000 10000000)
  --copy-only   leave out the cut-over, and run mysqldump at every size, not only the first

Set PENSTOCK_PROGRAM to a binary to skip the build.
Exit status: 0 measured, even if a target is missed; 1 a step or a check failed; 2 bad usage;
77 a server is missing.
END
}

locate() {
    server=$1 table=shop.orders more=",'paid','2025-01-01 00:00:00','1 Harbour Road'"
}

next_id() {
    id=$((++last_id))
}

list_tables() {
    echo "$1 shop.orders"
}

columns_of() {
    echo "id, QUOTE(order_no), user_id, cents, QUOTE(status), QUOTE(created_at), QUOTE(address)"
}

# MySQL's own mysqldump and mysql, of the server's version.
install_tools() (
    exec 8>"$tools.lock"
    flock 8
    [[ ! -e $tools/complete ]] || return 0
    rm -rf -- "$tools"
    micromamba create --yes --quiet --root-prefix "$cache/micromamba" --prefix "$tools" \
        --override-channels --channel conda-forge "mysql-client=$version" >&2
    touch "$tools/complete"
)

# tool NAME SERVER [ARGUMENT...]
# In clear text, like the job's connections.
tool() {
    MYSQL_PWD=$database_password "$tools/bin/$1" --no-defaults --host=127.0.0.1 \
        --port="$(port_of "$2")" --user="$database_user" --ssl-mode=DISABLED \
        --get-server-public-key "${@:3}"
}

dump_and_load() {
    tool mysqldump old --single-transaction --databases shop | tool mysql new
}

create_and_copy() {
    penstock schema create forward.toml --defer-indexes --apply
    penstock copy forward.toml
    penstock schema index forward.toml --apply
}

# timed VARIABLE COMMAND...
# Sets it to the milliseconds that the command took.
timed() {
    local start=${EPOCHREALTIME//[.,]/}
    "${@:2}"
    printf -v "$1" %d $(((${EPOCHREALTIME//[.,]/} - start) / 1000))
}

# fill_table ROWS
# Order numbers rise with the ids, and users are scattered. The indexes are built afterwards.
fill_table() {
    local first filler=$(($1 - (users + 1) * (slots - 1))) batch=100000
    {
        echo "SET sql_log_bin = 0, cte_max_recursion_depth = $batch;
              CREATE DATABASE shop;
              CREATE TABLE shop.orders (
                  id BIGINT PRIMARY KEY, order_no VARCHAR(32) NOT NULL, user_id BIGINT NOT NULL,
                  cents BIGINT NOT NULL, status VARCHAR(16) NOT NULL, created_at DATETIME NOT NULL,
                  address VARCHAR(200) NOT NULL);"
        for ((first = 1; first <= filler; first += batch)); do
            echo "INSERT INTO shop.orders
                  WITH RECURSIVE numbers (n) AS (
                      SELECT $first UNION ALL SELECT n + 1 FROM numbers
                      WHERE n < LEAST($first + $batch - 1, $filler))
                  SELECT n, CONCAT('N', LPAD(n, 15, 0)), $users + 1 + CRC32(n) % $(($1 / 10)),
                         n * 7919 % 100000, ELT(n % 4 + 1, 'new', 'paid', 'sent', 'returned'),
                         TIMESTAMP '2024-01-01 00:00:00' + INTERVAL n SECOND,
                         CONCAT(n % 997, ' Harbour Road, ', SHA1(n))
                  FROM numbers;"
        done
        echo "ALTER TABLE shop.orders ADD UNIQUE KEY (order_no), ADD KEY (user_id);"
    } | sql old
    last_id=$filler
    seed_orders
}

# checksum_of SERVER
checksum_of() {
    sql "$1" "CHECKSUM TABLE shop.orders"
}

# check_checksum OLD_CHECKSUM
check_checksum() {
    local new
    new=$(checksum_of new)
    [[ $1 == "$new" ]] || fail "the checksums differ: $1, and $new"
}

# record NAME VALUE
record() {
    results+=("  $(figure "$@")")
}

# record_speed NAME ROWS MILLISECONDS
record_speed() {
    record "$1" "$(hundredths $(($3 / 10))) s, $(($2 * 1000 / $3)) rows a second"
}

# judge 1|0 TEXT
judge() {
    local verdict=met
    (($1)) || verdict=MISSED
    results+=("  $verdict: $2")
}

hundredths() {
    printf '%d.%02d' $(($1 / 100)) $(($1 % 100))
}

# measure_copy ROWS
measure_copy() {
    local dump_ms='' copy_ms percent checksum
    # First, so that neither pays for reading the table from disk.
    checksum=$(checksum_of old)
    # A size after the first is there for its cut-over, and the dump would be its longest step.
    if [[ -z $first_rows ]]; then
        say "mysqldump | mysql"
        timed dump_ms dump_and_load
        check_checksum "$checksum"
        record_speed "mysqldump | mysql" "$1" "$dump_ms"
        sql new "DROP DATABASE shop; RESET BINARY LOGS AND GTIDS"
    fi

    say "penstock copy"
    timed copy_ms create_and_copy
    penstock schema diff forward.toml
    check_checksum "$checksum"
    record_speed "create, copy and index" "$1" "$copy_ms"
    [[ -n $dump_ms ]] || return 0
    percent=$((dump_ms * 100 / copy_ms))
    judge $((percent >= least_speed_percent)) \
        "copy is $(hundredths "$percent") times as fast; at least 1.5"
}

# measure_cutover ROWS
measure_cutover() {
    local verify_ms gap_ms pause_ms longest_ms round pauses=()
    say "run, verify and cutover, while the client writes"
    # Only now, since the new side has nothing to send back before it owns a bucket.
    start_connectors shop shop.orders new
    await_connectors
    penstock check forward.toml
    start_client
    start_job forward.toml
    timed verify_ms verify_equal forward.toml
    await_writes old 500
    # One pause is mostly chance: where in its polling the producer is when a marker is written.
    for round in 1 2 3 4 5; do
        if ((round > 1)); then
            cutover --rollback
            await_writes old 500
        fi
        cutover --percent 100
        pauses+=("$paused_ms")
        await_writes new 500
    done
    stop_client
    check_acknowledged_writes
    check_checksum "$(checksum_of old)"
    stop_jobs

    gap_ms=$(longest_gap_ms)
    pause_ms=$(printf '%s\n' "${pauses[@]}" | sort --numeric-sort | sed --quiet 3p)
    longest_ms=$(printf '%s\n' "${pauses[@]}" "$gap_ms" | sort --numeric-sort | tail --lines=1)
    record_speed verify "$1" "$verify_ms"
    record paused_ms "${pauses[*]}"
    record "the client's longest gap" "$gap_ms ms"
    judge $((longest_ms < most_pause_ms)) "writes stopped for at most $longest_ms ms; under $most_pause_ms"
    if [[ -n $first_rows ]]; then
        judge $((pause_ms <= first_pause_ms)) \
            "the median of $pause_ms ms is no longer than the $first_pause_ms ms at $first_rows rows"
    else
        first_rows=$1 first_pause_ms=$pause_ms
    fi
}

# measure ROWS
measure() {
    results+=("$1 rows")
    say "Loading $1 rows"
    enter_stage "bench-$1"
    cp "$scripts"/migrate/bench/{forward,back}.toml .
    start_databases old new
    fill_table "$1"
    start_connectors shop shop.orders old
    await_connectors
    measure_copy "$1"
    $copy_only || measure_cutover "$1"
    abandon_stage
    rm -rf -- "$stage"
}

main() {
    local argument rows sizes=()
    for argument in "$@"; do
        case $argument in
            --copy-only) copy_only=true ;;
            -h | --help) usage && exit ;;
            *)
                [[ $argument =~ ^[1-9][0-9]{4,8}$ ]] || bad_usage
                sizes+=("$argument")
                ;;
        esac
    done
    ((${#sizes[@]} > 0)) || sizes=(1000000 10000000)

    set_up
    install_tools
    for rows in "${sizes[@]}"; do
        measure "$rows"
    done
    echo
    printf '%s\n' "${results[@]}"
}

main "$@"

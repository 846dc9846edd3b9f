# shellcheck shell=bash disable=SC2034 # client.sh reads the variables.
# 256 tables become 4,096: first on a copy, then a percentage at a time: docs/guide-rehash.md.

readonly example=${root:?}/config/examples/rehash
readonly memory_limit_mb=300

export OLD_TABLES=256 OLD_PER_DATABASE=64 NEW_TABLES=4096 NEW_PER_SERVER=2048 NEW_PER_DATABASE=128
users=20000 writes_per_step=1000 patience_seconds=600 last_id=0

shrink() {
    OLD_TABLES=8 OLD_PER_DATABASE=4 NEW_TABLES=32 NEW_PER_SERVER=16 NEW_PER_DATABASE=8
    users=1000 writes_per_step=100 patience_seconds=180
}

locate() {
    local shard
    if [[ $1 == old ]]; then
        shard=$(($2 % OLD_TABLES)) server=old
        printf -v table 'shop_%d.orders_%03d' $((shard / OLD_PER_DATABASE)) "$shard"
    else
        shard=$(($2 % NEW_TABLES)) server=new$((shard / NEW_PER_SERVER))
        printf -v table 'orders_%02d.orders_%04d' $((shard / NEW_PER_DATABASE)) "$shard"
    fi
}

next_id() {
    id=$((++last_id))
}

list_tables() {
    local shard count=${1^^}_TABLES
    for ((shard = 0; shard < ${!count}; shard++)); do
        locate "$1" "$shard"
        echo "$server $table"
    done
}

columns_of() {
    echo "id, QUOTE(order_no), user_id, cents"
}

_create_old_tables() {
    local table
    list_tables old | while read -r _ table; do
        echo "CREATE DATABASE IF NOT EXISTS ${table%.*};
              CREATE TABLE $table (
                  id BIGINT PRIMARY KEY, order_no VARCHAR(32) NOT NULL UNIQUE,
                  user_id BIGINT NOT NULL, cents BIGINT NOT NULL, KEY (user_id));"
    done | sql old
}

# From empty new servers to a verified copy that follows the old side, with the client writing.
_copy_and_follow() {
    cp "$example"/{forward,back}.toml .
    start_connectors 'shop_.*' 'shop_.*[.]orders_.*' old
    start_connectors 'orders_.*' 'orders_.*[.]orders_.*' new0 new1
    await_connectors
    penstock schema create forward.toml --apply >schema.txt
    penstock schema diff forward.toml
    penstock audit forward.toml >audit.txt
    tail --lines=5 audit.txt
    penstock check forward.toml >check.txt

    start_client
    penstock copy forward.toml --json >copy.json
    jq --raw-output '"copied \(.rows) rows"' copy.json
    start_job forward.toml
    await_writes old "$writes_per_step"
    verify_equal forward.toml
}

# _move BUCKETS WRITES OPTION...
# Cuts over, which must leave the new side that many buckets, and waits for writes to them.
_move() {
    cutover "${@:3}"
    check_owners "$1" old new0 new1
    await_writes new "$2"
}

_rehearse() {
    clone_database old rehearsal
    enter_stage rehearsal
    cp ../rehash/writes .
    start_databases old new0 new1
    _copy_and_follow
    penstock cutover forward.toml --dry-run
    _move 100 "$writes_per_step"
    finish_both_ways
    abandon_stage
}

migrate() {
    local percent
    say "Starting the old server, with $OLD_TABLES tables"
    enter_stage rehash
    start_databases old
    _create_old_tables
    seed_orders

    say "Rehearsing on a copy of it, under another job name"
    _rehearse

    say "Copying to $NEW_TABLES tables while the client writes"
    enter_stage rehash
    export_urls old
    start_databases new0 new1
    _copy_and_follow

    say "Moving users 7 and 903, and the others of their buckets"
    _move 2 3 --allow 7,903
    for percent in 10 50 100; do
        say "Moving $percent% of the users"
        _move "$percent" $((writes_per_step * percent / 100)) --percent "$percent"
    done
    verify_equal back.toml

    say "Rolling back"
    cutover --rollback
    check_owners 0 old new0 new1
    await_writes old "$writes_per_step"

    say "Stopping the client, and comparing both sides with its log"
    finish_both_ways

    say "Peak resident memory of each process, of $memory_limit_mb MB allowed"
    check_memory "$memory_limit_mb"
}

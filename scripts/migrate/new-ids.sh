# shellcheck shell=bash disable=SC2034 # client.sh reads the variables.
# Shards with clashing ids become one table with new ids: docs/guide-new-ids.md.

readonly example=${root:?}/config/examples/new-ids
readonly shards=(east west)

users=20000 writes_per_step=2000 follows_ownership=false

shrink() {
    users=1000 writes_per_step=150
}

locate() {
    server=merged table=shop.orders
    [[ $1 == new ]] || server=${shards[$2 % 2]}
}

# The servers make the ids, so the client knows its orders by number alone.
next_id() {
    id=NULL
}

list_tables() {
    if [[ $1 == old ]]; then
        printf '%s shop.orders\n' "${shards[@]}"
    else
        echo merged shop.orders
    fi
}

columns_of() {
    echo "'NULL', QUOTE(order_no), user_id, cents"
}

_new_id_of() {
    sql merged "SELECT id FROM shop.orders WHERE order_no = '$1'"
}

# The client never writes user 0, so only a repair can put these right.
_damage_and_repair() {
    local id_before
    id_before=$(_new_id_of 0-1)
    sql merged "UPDATE shop.orders SET cents = cents + 1 WHERE order_no = '0-1';
                DELETE FROM shop.orders WHERE order_no = '0-2';
                INSERT INTO shop.orders (order_no, user_id, cents) VALUES ('stray', 0, 1)"
    penstock_exits 1 verify job.toml --json >verify.json
    jq --raw-output '.differences[] | "\(.kind) \(.key)"' verify.json
    expect verify.json '[.differences[] | select(.kind != "unchecked") | [.key.order_no, .kind]]
        | sort == [["0-1", "different"], ["0-2", "missing"], ["stray", "extra"]]'
    penstock repair job.toml --known --apply
    [[ $(_new_id_of 0-1) == "$id_before" ]] || fail "the repair changed a row's new id"
}

# Prints "SHARD OLD_ID NEW_ID" for every order, from the servers themselves.
_joined_ids() {
    local shard
    sql merged "SELECT order_no, id FROM shop.orders" >new-ids.tsv
    for shard in "${shards[@]}"; do
        sql "$shard" "SELECT order_no, id FROM shop.orders" |
            awk -v shard="$shard" 'NR == FNR { new[$1] = $2; next } { print shard, $2, new[$1] }' \
                new-ids.tsv -
    done
}

_export_ids() {
    penstock ids job.toml >ids.jsonl 2>ids.log
    cat ids.log
    head --lines=2 ids.jsonl
    grep --quiet 'shop\.invoices' ids.log || fail "ids did not name the child table"
    _joined_ids | sort >ids.expected
    jq --raw-output '"\(.source) \(.old.id) \(.new.id)"' ids.jsonl | sort |
        diff ids.expected - >ids-differences.log || fail "the id map is not what the servers have"
    figure "ids mapped as on the servers" "$(wc --lines <ids.jsonl)"
}

migrate() {
    local name
    enter_stage new-ids
    cp "$example/job.toml" .

    say "Starting ${#shards[@]} shards and the merged database"
    start_databases "${shards[@]}" merged
    for name in "${shards[@]}"; do
        sql "$name" <"$example/shard.sql"
    done
    seed_orders
    sql east "INSERT INTO shop.invoices (order_id) SELECT id FROM shop.orders WHERE user_id = 0"
    start_connectors shop shop.orders "${shards[@]}"
    await_connectors

    say "Preparing a table that makes its own ids"
    penstock schema create job.toml --apply
    penstock schema diff job.toml
    penstock audit job.toml
    penstock check job.toml

    say "Copying while the client writes"
    start_client
    penstock copy job.toml
    start_job job.toml
    await_writes old "$writes_per_step"

    say "Damaging three rows, and repairing them by their order numbers"
    _damage_and_repair

    say "Stopping the client, and comparing both sides with its log"
    stop_client
    check_acknowledged_writes
    # This also finishes the rechecks of the last deletes.
    stop_jobs
    penstock run job.toml --until-end
    verify_equal job.toml

    say "Exporting the id map"
    _export_ids
}

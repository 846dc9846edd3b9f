# shellcheck shell=bash disable=SC2034 # client.sh reads the variables.
# Regional shards become one database, which takes over and then hands back: docs/guide-merge.md.

readonly example=${root:?}/config/examples/merge
readonly all_regions=(north northeast east southeast south southwest west northwest)
readonly cities=(BJ SY SH XM GZ KM CD XA)

regions=("${all_regions[@]}") users=16000 writes_per_step=1000
last_ids=() currencies_side=old

shrink() {
    regions=("${all_regions[@]:0:2}") users=1000 writes_per_step=150
}

# Neighbours share a region, so that every region has users in every bucket.
_region_number() {
    region=$(($1 / 100 % ${#regions[@]}))
}

locate() {
    local region
    _region_number "$2"
    server=${regions[region]} table=shop.orders more=",'${cities[region]}'"
    if [[ $1 == new ]]; then
        more+=",'$server'" server=merged
    fi
}

next_id() {
    local region
    _region_number "$1"
    id=$((++last_ids[region]))
}

list_tables() {
    if [[ $1 == old ]]; then
        printf '%s shop.orders\n' "${regions[@]}"
    else
        echo merged shop.orders
    fi
}

columns_of() {
    echo -n "id, QUOTE(order_no), user_id, cents, QUOTE(city)"
    [[ $1 == old ]] || echo ", QUOTE(region)"
}

# Raises a rate in the global table: on every shard, as a proxy would, or in the merged database.
write_more() {
    local name open begun=() servers=(merged)
    [[ $currencies_side == new ]] || servers=("${regions[@]}")
    for name in "${servers[@]}"; do
        if ! begin "$name" "$currencies_side" -1; then
            [[ ${owner:?} == none ]] || currencies_side=$owner
            for open in "${begun[@]}"; do
                roll_back "$open"
            done
            return 0
        fi
        begun+=("$name")
    done
    for name in "${servers[@]}"; do
        change "$name" "UPDATE shop.currencies SET rate = rate + 1 WHERE code = 'EUR'"
    done
    for name in "${servers[@]}"; do
        commit "$name"
    done
    echo "$currencies_side" >>raises
}

_rate_is() {
    [[ $(sql "$1" "SELECT rate FROM shop.currencies WHERE code = 'EUR'") == "$2" ]]
}

_check_global_table() {
    local name raises
    raises=$(wc --lines <raises)
    grep --quiet new raises || fail "the client never wrote the global table on the new side"
    for name in "${regions[@]}" merged; do
        _rate_is "$name" $((80000 + raises)) || fail "$name lacks a write to the global table"
    done
    figure "writes to the global table" "$raises, on all $((${#regions[@]} + 1)) servers"
}

# A small run leaves out the lines of the regions that it lacks.
_copy_job_files() {
    local file
    for file in forward.toml back.toml; do
        grep --invert-match --word-regexp \
            --file=<(printf '%s\n' "${all_regions[@]:${#regions[@]}}" | sed '/^$/d') \
            "$example/$file" >"$file"
    done
}

_audit_without_origin() {
    sed '/^origin/d' forward.toml >naive.toml
    penstock_exits 1 audit naive.toml --json >audit.json
    expect audit.json '[.findings[].kind] | unique == ["duplicate"]'
}

migrate() {
    local name
    enter_stage merge
    _copy_job_files

    say "Starting ${#regions[@]} shards and the merged database"
    start_databases "${regions[@]}" merged
    for name in "${regions[@]}"; do
        sql "$name" <"$example/shard.sql"
    done
    seed_orders
    start_connectors shop 'shop.orders,shop.currencies' "${regions[@]}" merged
    await_connectors

    say "Without an origin column, the shards' ids collide"
    _audit_without_origin
    say "With one, they do not"
    penstock schema create forward.toml --apply
    penstock schema diff forward.toml
    penstock audit forward.toml
    penstock check forward.toml

    say "Copying while the client writes"
    start_client
    penstock copy forward.toml
    start_job forward.toml
    await_writes old "$writes_per_step"
    verify_equal forward.toml

    say "Switching to the merged database"
    cutover
    check_owners 100 "${regions[@]}" merged
    await_writes new "$writes_per_step"
    verify_equal back.toml

    say "Rolling back"
    cutover --rollback
    check_owners 0 "${regions[@]}" merged
    await_writes old "$writes_per_step"
    penstock cutover forward.toml --history

    say "Stopping the client, and comparing both sides with its log"
    finish_both_ways
    _check_global_table
}

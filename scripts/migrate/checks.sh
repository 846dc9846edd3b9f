# shellcheck shell=bash
# Checks that owe nothing to Penstock: the servers' rows against the client's log, and the traffic.
#
# A migration defines:
#   list_tables SIDE   prints "SERVER TABLE" for each table of orders, in order of server
#   columns_of SIDE    prints the SQL for a row's values, as the client's INSERT spells them

# Narrows the comparison where tables also have rows that are not the client's.
client_rows=TRUE

# Prints where each order belongs, and with which values, by the client's last write to it.
_expected_rows() {
    local number id user cents
    awk '{ last[$3] = $3 " " $4 " " $5 " " $6 } END { for (n in last) print last[n] }' writes |
        while read -r number id user cents; do
            [[ $cents != - ]] || continue
            locate "$1" "$user"
            echo "${server:?} ${table:?} $id,'$number',$user,$cents${more?}"
        done | LC_ALL=C sort
}

_actual_rows() {
    local server table columns
    local -A queries=()
    columns=$(columns_of "$1")
    while read -r server table; do
        queries[$server]+="SELECT CONCAT('$server $table ', CONCAT_WS(',', $columns))
                           FROM $table WHERE $client_rows;"
    done < <(list_tables "$1")
    for server in "${!queries[@]}"; do
        sql "$server" <<<"${queries[$server]}"
    done | LC_ALL=C sort
}

_side_matches() {
    _actual_rows "$1" | diff "$1.expected" - >"$1-differences.log"
}

# Once the client has stopped, both sides must come to hold its last write to every order, in the
# right table, and no other row.
check_acknowledged_writes() {
    local side
    for side in old new; do
        _expected_rows "$side" >"$side.expected"
        [[ -s $side.expected ]] || fail "the client's log has no rows"
        await "the $side side to have every acknowledged write" _side_matches "$side"
    done
    figure "writes acknowledged" "$(writes_on old) on the old side, $(writes_on new) on the new"
    figure "rows as the client left them" "$(wc --lines <old.expected) on each side, and no others"
}

# check_owners COUNT SERVER...
# Each server's table must give that many buckets to the new side, and the others to the old.
check_owners() {
    local server found wanted="$1 $((${buckets:?} - $1))"
    for server in "${@:2}"; do
        found=$(sql "$server" "SELECT CONCAT(SUM(owner = 'new'), ' ', SUM(owner = 'old'))
                               FROM _penstock.ownership WHERE job = '${JOB:?}' AND bucket >= 0")
        [[ $found == "$wanted" ]] ||
            fail "the buckets of the new and old sides are $found on $server, and not $wanted"
    done
}

_topics_rest() {
    local before
    before=$(messages_published) && sleep 1 && published=$(messages_published) &&
        ((published == before))
}

# Ends a two-way migration. An echo that went round would keep the topics growing.
finish_both_ways() {
    local published since later
    stop_client
    check_acknowledged_writes
    await "the topics to stop growing" _topics_rest
    since=$SECONDS
    verify_equal forward.toml
    verify_equal back.toml
    ((SECONDS - since >= 3)) || sleep 2
    require_connectors
    later=$(messages_published)
    ((later == published)) || fail "the topics grew from $published to $later with no writer"
    figure "messages after the writes" "0 in $((SECONDS - since)) s, after $published in all"
    stop_jobs
}

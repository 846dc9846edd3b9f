# shellcheck shell=bash
# An application that keeps changing orders, on the side that owns each user's bucket.
#
# A user has four order numbers, USER-0 to USER-3, which pass from one id to the next. User 0 is
# never written. A migration describes itself by setting $users, and defining:
#   locate SIDE USER   sets $server, $table, and $more: the row's further values, each after a comma
#   next_id USER       sets $id
# It may also define write_more, which is called now and then.
#
# The file "writes" gets a line for each row at the start, and for each acknowledged write:
#   MICROSECONDS SIDE ORDER_NO ID USER CENTS      SIDE is "seed" at the start; CENTS "-" if deleted

readonly slots=4 buckets=100

# False where there is no two-way sync, and so no such table.
follows_ownership=true
client_pid=''
server='' table='' more='' id='' answer='' owner=''
# The orders that exist, by number.
declare -A id_of cents_of
# Each server's session, and the side that each bucket was last seen on.
declare -A to_server from_server side_of

# Gives every user three orders on the old side.
seed_orders() {
    local user slot number file
    local -A rows=()
    id_of=() cents_of=()
    for ((user = 0; user <= ${users:?}; user++)); do
        locate old "$user"
        for ((slot = 1; slot < slots; slot++)); do
            next_id "$user"
            number=$user-$slot
            id_of[$number]=$id cents_of[$number]=$RANDOM
            rows[$server $table]+=",($id,'$number',$user,${cents_of[$number]}$more)"
            echo "0 seed $number $id $user ${cents_of[$number]}"
        done
    done >"${stage:?}/writes"
    for file in "${!rows[@]}"; do
        sql "${file% *}" <<<"INSERT INTO ${file#* } VALUES ${rows[$file]#,}"
    done
}

# ask SERVER STATEMENTS
# They must print one line, which becomes $answer. An error ends the session, and so the client.
ask() {
    local descriptor
    if [[ -z ${to_server[$1]:-} ]]; then
        mkfifo "servers/$1"/{in,out}
        sql "$1" <"servers/$1/in" >"servers/$1/out" &
        exec {descriptor}>"servers/$1/in"
        to_server[$1]=$descriptor
        exec {descriptor}<"servers/$1/out"
        from_server[$1]=$descriptor
    fi
    echo "$2;" >&"${to_server[$1]}"
    read -r -t 60 -u "${from_server[$1]}" answer || fail "the server $1 did not answer: $2"
}

# begin SERVER SIDE BUCKET
# Starts a transaction if that side owns the bucket. A cut-over then waits for its end.
# Otherwise it fails, and $owner says who does.
begin() {
    if ! $follows_ownership; then
        ask "$1" "BEGIN; SELECT 1"
        return
    fi
    ask "$1" "BEGIN; SELECT owner FROM _penstock.ownership
              WHERE job = '${JOB:?}' AND unit = 'main' AND bucket = $3 LOCK IN SHARE MODE"
    owner=$answer
    [[ $owner != "$2" ]] || return 0
    roll_back "$1"
    return 1
}

roll_back() {
    ask "$1" "ROLLBACK; SELECT 1"
}

# change SERVER STATEMENT
change() {
    ask "$1" "$2; SELECT ROW_COUNT()"
    ((answer == 1)) || fail "an earlier write is missing on the server $1: no row for $2"
}

commit() {
    ask "$1" "COMMIT; SELECT 1"
}

# Inserts, updates, deletes or replaces one order, unless its bucket is closed.
_write_order() {
    local user=$((1 + SRANDOM % users)) cents=$RANDOM kind=$((RANDOM % 10))
    local number=$user-$((RANDOM % slots)) bucket=$((user % buckets))
    local side=${side_of[$bucket]:-old} last=${cents_of[$number]:-}
    # Naming the last amount makes every write a check of the one before it.
    local as_last_written="order_no = '$number' AND cents = $last"

    locate "$side" "$user"
    if ! begin "$server" "$side" "$bucket"; then
        [[ $owner == none ]] || side_of[$bucket]=$owner
        return 0
    fi
    if [[ -n $last ]] && ((kind < 5)); then
        cents=$((last + 1 + cents)) id=${id_of[$number]}
        change "$server" "UPDATE $table SET cents = $cents WHERE $as_last_written"
    else
        [[ -z $last ]] || change "$server" "DELETE FROM $table WHERE $as_last_written"
        if [[ -n $last ]] && ((kind < 7)); then
            cents='' id=-
        else
            # Under a new id, and so mostly on another partition than the delete.
            next_id "$user"
            change "$server" "INSERT INTO $table VALUES ($id,'$number',$user,$cents$more)"
        fi
    fi
    commit "$server"
    id_of[$number]=$id cents_of[$number]=$cents
    echo "${EPOCHREALTIME//[.,]/} $side $number $id $user ${cents:--}" >>writes
}

_write_until_stopped() {
    local never turn=0
    mkfifo never
    exec {never}<>never
    until [[ -e stop ]]; do
        _write_order
        if ((++turn % 50 == 0)) && declare -F write_more >/dev/null; then
            write_more
        fi
        # A pause that starts no process.
        read -r -t 0.005 -u "$never" || true
    done
}

start_client() {
    _write_until_stopped 2>client.log &
    client_pid=$!
    await_writes old 20
}

require_client() {
    [[ -z $client_pid ]] || kill -0 "$client_pid" 2>/dev/null || fail "the client failed"
}

stop_client() {
    touch stop
    wait "$client_pid" || fail "the client failed"
    client_pid=
}

# Its sessions end when their input does.
abandon_client() {
    [[ -z $client_pid ]] || { kill -KILL "$client_pid" && wait "$client_pid"; } 2>/dev/null || true
    client_pid=
}

# writes_on SIDE
writes_on() {
    grep --count " $1 " writes || true
}

_has_written() {
    (($(writes_on "$1") >= $2))
}

# await_writes SIDE COUNT
# Waits for that many more.
await_writes() {
    await "$2 writes on the $1 side" _has_written "$1" $(($(writes_on "$1") + $2))
}

# Prints the longest time between two acknowledged writes.
longest_gap_ms() {
    awk '$2 != "seed" { if (last && $1 - last > most) most = $1 - last; last = $1 }
         END { printf "%d\n", most / 1000 }' writes
}

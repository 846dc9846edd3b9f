# shellcheck shell=bash
# Runs Penstock's commands and jobs, and notes the peak memory of every process.

forward_pid='' reverse_pid='' paused_ms=''

# _note_peak KIB WHAT
_note_peak() {
    echo "$1 $(basename "${stage:?}"): $2" >>"${work:?}/peaks"
}

# Shows the command on standard error, and returns its status.
_measured() {
    local status=0
    echo "\$ penstock $*" >&2
    /usr/bin/time --quiet --format=%M --output="${stage:?}/peak" "${PENSTOCK_PROGRAM:?}" "$@" ||
        status=$?
    _note_peak "$(<"$stage/peak")" "$*"
    return "$status"
}

# penstock_exits STATUS ARGUMENT...
penstock_exits() {
    local status=0
    _measured "${@:2}" || status=$?
    ((status == $1)) || fail "penstock ${*:2} exited with status $status, and not $1"
}

penstock() {
    penstock_exits 0 "$@"
}

# expect FILE FILTER
# Fails unless jq's filter is true of the JSON in the file.
expect() {
    jq --exit-status "$2" "$1" >/dev/null || fail "$2 is not true of $(head --bytes=3000 "$1")"
}

# verify_equal JOB_FILE
verify_equal() {
    penstock verify "$1" --json >verify.json
    expect verify.json '.verdict == "equal" and .complete'
    jq --raw-output '"\(.verdict): \([.tables[].target_rows] | add // 0) rows"' verify.json
}

# cutover [OPTION...]
# Sets $paused_ms, and takes charge of the reverse job if this started it.
cutover() {
    local status=0 started
    _measured cutover forward.toml "$@" --json >cutover.json || status=$?
    started=$(jq '.started_process // empty' cutover.json)
    reverse_pid=${started:-$reverse_pid}
    ((status == 0)) || fail "cutover exited with status $status: $(<cutover.json)"
    expect cutover.json '.outcome == "moved"'
    paused_ms=$(jq .paused_ms cutover.json)
    echo "moved to the $(jq --raw-output .to cutover.json) side; writes paused for $paused_ms ms"
}

# start_job JOB_FILE
start_job() {
    echo "\$ penstock run $1 &" >&2
    "$PENSTOCK_PROGRAM" run "$1" &>run.log &
    forward_pid=$!
    await "the job to start" _job_started "$1"
}

_job_started() {
    { "$PENSTOCK_PROGRAM" status "$1" --json 2>/dev/null || true; } |
        jq --exit-status '.state == "running" or .state == "idle"' >/dev/null
}

# In a subshell, since Bash exits when $(<FILE) fails, even in a condition.
_alive() {
    [[ -n $(_process_identity "$1") ]]
}

require_jobs() {
    [[ -z $forward_pid ]] || _alive "$forward_pid" || fail "the job exited by itself"
    [[ -z $reverse_pid ]] || _alive "$reverse_pid" || fail "the reverse job exited by itself"
}

# _stop_job PID WHAT
_stop_job() {
    local deadline=$((SECONDS + 60))
    _note_peak "$(awk '$1 == "VmHWM:" { print $2 }' "/proc/$1/status")" "$2"
    kill -TERM "$1"
    while _alive "$1"; do
        ((SECONDS < deadline)) || fail "$2 still runs a minute after SIGTERM"
        sleep 0.1
    done
}

stop_jobs() {
    require_jobs
    [[ -z $reverse_pid ]] || _stop_job "$reverse_pid" "run (the reverse job)"
    reverse_pid=
    _stop_job "$forward_pid" run
    wait "$forward_pid" || fail "the job exited with status $? after SIGTERM"
    forward_pid=
}

abandon_jobs() {
    local pid
    # A cut-over that was interrupted has not said which process it started.
    if [[ -z $reverse_pid && -e $stage/cutover.json && ! -s $stage/cutover.json ]]; then
        reverse_pid=$("$PENSTOCK_PROGRAM" status "$stage/back.toml" --json |
            jq '.nodes[]? | select(.state != "stopped") | .process')
    fi
    for pid in $forward_pid $reverse_pid; do
        kill -KILL "$pid" && wait "$pid"
    done 2>/dev/null || true
    forward_pid='' reverse_pid=''
}

# check_memory LIMIT_MB
check_memory() {
    local kib what mb most=0
    while read -r kib what; do
        mb=$(((kib * 1024 + 999999) / 1000000))
        printf '%5d MB  %s\n' "$mb" "$what"
        ((mb <= most)) || most=$mb
    done <"$work/peaks"
    ((most <= $1)) || fail "a process took $most MB, which is more than $1"
}

# shellcheck shell=bash
# Starts, finds and ends a detached process, known by the file "pid" in its folder.

# Prints what tells a live process from a later one with the same id: its boot and start time.
_process_identity() {
    local stat fields
    { stat=$(<"/proc/$1/stat"); } 2>/dev/null || return 1
    # The command's name may hold spaces, so count the fields from its closing bracket.
    read -ra fields <<<"${stat##*) }"
    # In a container nothing may reap a zombie. One with threads left still holds its ports.
    [[ ${fields[0]} != Z || ${fields[17]} -gt 1 ]] || return 1
    echo "$(</proc/sys/kernel/random/boot_id)/${fields[19]}"
}

# start_daemon COMMAND...
# Runs it in the current folder and in its own session, so that it outlives the caller.
start_daemon() {
    setsid "$@" </dev/null >>log 2>&1 &
    echo "$! $(_process_identity $!)" >pid
}

# daemon_running FOLDER
daemon_running() {
    local pid identity
    [[ -f $1/pid ]] && read -r pid identity <"$1/pid" &&
        [[ -n $identity && $(_process_identity "$pid") == "$identity" ]]
}

# kill_daemon FOLDER
# There is no clean shutdown, since the caller wants a crash or is about to discard the data.
kill_daemon() {
    local pid deadline=$((SECONDS + 30))
    daemon_running "$1" || return 0
    read -r pid _ <"$1/pid"
    kill -KILL "$pid"
    while daemon_running "$1"; do
        if ((SECONDS >= deadline)); then
            echo "Process $pid, of $1, does not end." >&2
            return 1
        fi
        sleep 0.1
    done
}

#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
# Runs the real servers that the tests and the demo use, on 127.0.0.1 only.
#
# Each file services/NAME.sh describes one server. It sets
#   ports       every port that it listens on
#   packages    the Debian packages that it needs
#   address     the value of PENSTOCK_TEST_<NAME>
# and defines these functions, of which "initialize" and "launch" run in var/services/NAME:
#   download    fill $cache; return $unavailable if this machine is not expected to have it
#   initialize  create empty data; a folder that the link "elsewhere" names is removed with it
#   launch      start the server with start_daemon
#   answers     succeed if it serves requests
set -euo pipefail

scripts=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
readonly scripts
readonly state=${scripts%/*}/var/services
# shellcheck disable=SC2034 # The servers' files read it.
readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/penstock
readonly all_servers=(kafka connect mariadb mysql postgresql opensearch hbase)
readonly start_seconds=180
readonly unavailable=77

source "$scripts/lib/packages.sh"
source "$scripts/services/certificates.sh"
source "$scripts/services/daemon.sh"

usage() {
    cat <<END
Usage: ${0##*/} COMMAND

  up [NAME...]     install and start servers, and wait until they answer
  down [NAME...]   stop servers and remove their data
  restart NAME...  kill -9 servers, and start them again with their data
  status           show which servers are up
  env              print an export line for each server that is up

NAME is one of: ${all_servers[*]}. The default is all of them.
A server that cannot be started is skipped; with CI=true that is a failure.
END
}

contains() {
    local wanted=$1 item
    for item in "${@:2}"; do
        [[ $item != "$wanted" ]] || return 0
    done
    return 1
}

# The servers' files all define the same names, so call this in a subshell.
load() {
    ports=() packages=() address=
    # shellcheck source=/dev/null
    source "$scripts/services/$1.sh"
}

is_up() (
    daemon_running "$state/$1" && load "$1" && answers &>/dev/null
)

# Two commands at once would start a server twice, or remove its data as it starts.
lock_state() {
    mkdir -p "$state"
    exec 9>"$state/lock"
    flock 9
}

require_free_ports() {
    local name=$1 port listeners
    for port in "${ports[@]}"; do
        listeners=$(ss --no-header --listening --tcp --numeric "sport = :$port")
        if [[ -n $listeners ]]; then
            echo "$name: port $port is taken by a process that this checkout did not start" >&2
            return 1
        fi
    done
}

show_log() {
    echo "$1: $2; the end of $state/$1/log:" >&2
    tail --lines=20 "$state/$1/log" >&2
}

discard_data() {
    local dir=${state:?}/$1
    [[ ! -L $dir/elsewhere ]] || rm -rf -- "$(readlink "$dir/elsewhere")"
    rm -rf -- "$dir"
}

# A failure leaves no marker, so the next attempt begins from an empty folder.
initialize_once() {
    local name=$1 dir=$state/$1
    [[ ! -e $dir/initialized ]] || return 0
    discard_data "$name"
    mkdir --mode=700 -- "$dir"
    if ! (cd "$dir" && initialize) &>"$dir/log"; then
        show_log "$name" "could not create its data"
        return 1
    fi
    touch "$dir/initialized"
}

await_answer() {
    local name=$1 deadline=$((SECONDS + start_seconds))
    until answers &>/dev/null; do
        if ! daemon_running "$state/$name"; then
            show_log "$name" "exited"
            return 1
        elif ((SECONDS >= deadline)); then
            show_log "$name" "did not answer in $start_seconds s"
            return 1
        fi
        sleep 0.2
    done
}

start_server() {
    local name=$1
    load "$name"
    # One at a time, since apt refuses to update its lists twice at once.
    (flock 8 && install_packages iproute2 "${packages[@]}") 8>"$state/packages.lock"
    if ! daemon_running "$state/$name"; then
        require_free_ports "$name"
        download
        initialize_once "$name"
        (cd "$state/$name" && launch)
    fi
    await_answer "$name"
}

# Starts servers side by side, and sets $failed if one that CI needs did not come up.
start_together() {
    local name status
    local -A job
    for name in "$@"; do
        # In the background errexit stays on, which it would not to the left of "||".
        start_server "$name" 9>&- &
        job[$name]=$!
    done
    for name in "$@"; do
        status=0
        wait "${job[$name]}" || status=$?
        if ((status == 0)); then
            echo "$name: up" >&2
        elif [[ ${CI:-} == true ]] && ((status != unavailable)); then
            echo "$name: failed" >&2
            failed=1
        else
            echo "$name: skipped" >&2
        fi
    done
}

command_up() {
    local name first=() failed=0
    if contains connect "$@"; then
        set -- "$@" kafka
    fi
    for name in "${all_servers[@]}"; do
        if [[ $name != connect ]] && contains "$name" "$@"; then
            first+=("$name")
        fi
    done
    lock_state
    make_certificates
    start_together "${first[@]}"
    if contains connect "$@"; then
        if is_up kafka; then
            start_together connect
        else
            echo "connect: skipped, since it needs kafka" >&2
        fi
    fi
    return "$failed"
}

command_down() {
    local name
    # Connect's offsets and schema history mean nothing without the broker's data.
    if contains kafka "$@"; then
        set -- connect "$@"
    fi
    lock_state
    for name in "$@"; do
        kill_daemon "$state/$name"
        discard_data "$name"
    done
}

command_restart() {
    local name
    for name in "$@"; do
        kill_daemon "$state/$name"
    done
    CI=true command_up "$@"
}

address_of() (
    load "$1"
    echo "$address"
)

command_status() {
    local name
    for name in "${all_servers[@]}"; do
        if is_up "$name"; then
            printf '%-10s up    %s\n' "$name" "$(address_of "$name")"
        elif daemon_running "$state/$name"; then
            printf '%-10s running, but not answering\n' "$name"
        else
            printf '%-10s down\n' "$name"
        fi
    done
}

command_env() {
    local name
    for name in "${all_servers[@]}"; do
        if is_up "$name"; then
            printf 'export PENSTOCK_TEST_%s=%q\n' "${name^^}" "$(address_of "$name")"
        fi
    done
    [[ ! -d $certificates ]] || printf 'export PENSTOCK_TEST_CERTIFICATES=%q\n' "$certificates"
}

bad_usage() {
    usage >&2
    exit 2
}

main() {
    local command=${1:-} name
    shift || bad_usage
    case $command in
        up | down | restart)
            (($# > 0)) || [[ $command != restart ]] || bad_usage
            (($# > 0)) || set -- "${all_servers[@]}"
            for name in "$@"; do
                contains "$name" "${all_servers[@]}" || bad_usage
            done
            ;;
        status | env) (($# == 0)) || bad_usage ;;
        -h | --help) usage && exit ;;
        *) bad_usage ;;
    esac
    "command_$command" "$@"
}

main "$@"

# shellcheck shell=bash source-path=SCRIPTDIR/..
# What migrate.sh and bench-migration.sh share: setting up, waiting, and cleaning up.
#
# A stage is one migration's world: a job name, and a folder with its job files, servers and logs.

: "${scripts:?}"
readonly root=${scripts%/*}

source "$scripts/lib/packages.sh"
source "$scripts/lib/servers.sh"
source "$scripts/migrate/databases.sh"
source "$scripts/migrate/debezium.sh"
source "$scripts/migrate/program.sh"
source "$scripts/migrate/client.sh"
source "$scripts/migrate/checks.sh"

work='' stage='' patience_seconds=180

say() {
    printf '==> %d:%02d %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
}

figure() {
    printf '%-36s%s\n' "$1:" "$2"
}

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

skip() {
    echo "${0##*/}: skipped, since $*" >&2
    exit 77
}

bad_usage() {
    usage >&2
    exit 2
}

set_up() {
    if [[ -z ${PENSTOCK_PROGRAM:-} ]]; then
        "$scripts/build.sh"
        PENSTOCK_PROGRAM=$root/build/penstock
    fi
    command -v "$PENSTOCK_PROGRAM" >/dev/null || fail "$PENSTOCK_PROGRAM is not an executable"
    PENSTOCK_PROGRAM=$(realpath -- "$(command -v "$PENSTOCK_PROGRAM")")
    install_packages curl iproute2 jq kcat mariadb-client-core time
    command -v micromamba >/dev/null || mysql_installed || skip "MySQL needs micromamba"
    install_mysql
    borrow_servers kafka connect
    [[ -n ${PENSTOCK_TEST_KAFKA:-} && -n ${PENSTOCK_TEST_CONNECT:-} ]] ||
        skip "Kafka or Kafka Connect is not available"
    export BROKERS=$PENSTOCK_TEST_KAFKA
    work=$(mktemp --directory --tmpdir penstock-migration.XXXXXX)
    trap clean_up EXIT
    trap 'fail "interrupted"' INT TERM
}

# enter_stage NAME
# Its folder becomes the current one, so that commands read as they do in the guides.
enter_stage() {
    stage=$work/$1
    export JOB=$1-${work##*.}
    mkdir -p "$stage"
    cd "$stage" || exit
}

# Ends all that the stage has started, whatever state it is in.
abandon_stage() {
    abandon_client
    abandon_jobs
    delete_connectors
    remove_databases "$stage"
}

clean_up() {
    local status=$? folder
    # Each step is worth trying even if the one before it failed.
    set +e
    [[ -z $stage ]] || abandon_stage
    for folder in "$work"/*/; do
        remove_databases "${folder%/}"
    done
    return_servers
    if ((status == 0)); then
        rm -rf -- "$work"
    else
        find "$stage" -name '*.log' -size +0 -not -path '*/run-*' -not -path '*/verify/*' \
            -exec tail --verbose --lines=15 {} + >&2
        echo "The job files and logs are kept in $work" >&2
    fi
}

# await WHAT COMMAND...
# Polls until the command succeeds, and gives up early if a link of the chain has broken.
await() {
    local deadline=$((SECONDS + patience_seconds)) inspect_at=$((SECONDS + 3))
    until "${@:2}"; do
        require_client
        require_jobs
        if ((SECONDS >= inspect_at)); then
            require_connectors
            inspect_at=$((SECONDS + 3))
        fi
        ((SECONDS < deadline)) || fail "waited $patience_seconds s for $1"
        sleep 0.2
    done
}

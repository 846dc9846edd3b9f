# shellcheck shell=bash disable=SC2034 # services.sh reads the variables.
# PostgreSQL, from Debian, with its ODBC driver.

ports=(15432)
packages=(postgresql odbc-postgresql)
address=postgresql://penstock:penstock-test@127.0.0.1:${ports[0]}/postgres

# The server refuses to run as root.
as_owner=()
((EUID != 0)) || as_owner=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

programs() {
    printf '%s\n' /usr/lib/postgresql/*/bin | sort --version-sort | tail --lines=1
}

download() {
    :
}

# Its user may have no way into this checkout, so the data lies elsewhere.
initialize() {
    local home
    home=$(mktemp --directory /tmp/penstock-postgresql.XXXXXXXX)
    ln --symbolic "$home" elsewhere
    echo penstock-test >"$home/password"
    install --mode=600 "${certificates:?}"/localhost.{pem,key} "$home"
    ((EUID != 0)) || chown --recursive nobody "$home"
    "${as_owner[@]}" "$(programs)/initdb" --pgdata="$home/data" --username=penstock --no-sync \
        --pwfile="$home/password" --auth=scram-sha-256 --encoding=UTF8 --locale=C.UTF-8
}

launch() {
    local home setting options=()
    home=$(readlink elsewhere)
    for setting in listen_addresses=127.0.0.1 port="${ports[0]}" unix_socket_directories= \
        max_connections=300 shared_buffers=512MB max_wal_size=4GB \
        wal_level=logical max_replication_slots=32 max_wal_senders=32 \
        ssl=on ssl_cert_file="$home/localhost.pem" ssl_key_file="$home/localhost.key"; do
        options+=(-c "$setting")
    done
    # The sessions of a server that was killed must have ended, or it will not start. Its lock file
    # may name a process that nothing has reaped.
    await_no_sessions "$home/data"
    rm -f -- "$home/data/postmaster.pid"
    start_daemon "${as_owner[@]}" "$(programs)/postgres" -D "$home/data" "${options[@]}"
}

await_no_sessions() {
    local segment deadline=$((SECONDS + 60))
    [[ -e $1/postmaster.pid ]] || return 0
    segment=$(awk 'NR == 7 { print $2 }' "$1/postmaster.pid")
    while awk -v id="$segment" '$2 == id && $7 > 0 { found = 1 } END { exit !found }' /proc/sysvipc/shm; do
        ((SECONDS < deadline)) || return 1
        sleep 0.1
    done
}

answers() {
    PGCONNECT_TIMEOUT=5 "$(programs)/psql" --no-psqlrc --command='SELECT 1' "$address"
}

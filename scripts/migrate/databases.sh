# shellcheck shell=bash source-path=SCRIPTDIR/..
# Private MySQL servers, each known by a name within its stage.

readonly state=${root:?}/var/services cache=${XDG_CACHE_HOME:-$HOME/.cache}/penstock

source "${scripts:?}/services/certificates.sh"
source "$scripts/services/daemon.sh"
source "$scripts/services/mysql.sh"

# Copying this is several seconds faster than initializing each server.
readonly empty_server=$prefix-empty

# Small and not durable, so that nine fit beside Kafka. No script crashes them.
database_options=(
    --innodb-buffer-pool-size=64M --innodb-redo-log-capacity=32M --performance-schema=OFF
    --innodb-doublewrite=OFF --innodb-flush-log-at-trx-commit=0 --sync-binlog=0
)

mysql_installed() {
    [[ -e $prefix/complete ]]
}

install_mysql() (
    download
    exec 8>"$empty_server.lock"
    flock 8
    [[ ! -e $empty_server/complete ]] || return 0
    rm -rf -- "$empty_server"
    mkdir "$empty_server"
    cd "$empty_server" || exit
    initialize &>log || fail "MySQL could not create its data; see $empty_server/log"
    # Without these, each copy makes its own UUID and sizes its own redo log.
    rm -- data/auto.cnf data/'#innodb_redo'/*_tmp
    touch complete
)

# Prints one that nothing listens on, that no other server here has, and that is not ephemeral.
_free_port() {
    local port
    while port=$((20000 + SRANDOM % 10000)); do
        [[ -n $(ss --no-header --all --tcp --numeric "sport = :$port") ]] ||
            grep --quiet --no-messages --line-regexp "$port" "${work:?}"/*/servers/*/port || break
    done
    echo "$port"
}

# port_of NAME
port_of() {
    cat "${stage:?}/servers/$1/port"
}

_database_started() {
    daemon_running "$stage/servers/$1" ||
        fail "the server $1 exited: $(tail --lines=5 "$stage/servers/$1/log")"
    database_answers "$(port_of "$1")" &>/dev/null
}

# start_databases NAME...
# Exports NAME_URL for each. One that has no data yet starts empty.
start_databases() {
    local name folder port
    for name in "$@"; do
        folder=$stage/servers/$name
        mkdir -p "$folder"
        [[ -d $folder/data ]] || cp --archive "$empty_server/data" "$folder"
        port=$(_free_port)
        echo "$port" >"$folder/port"
        (cd "$folder" &&
            start_database "$port" "$prefix/bin/mysqld" --mysqlx=OFF "${database_options[@]}")
    done
    for name in "$@"; do
        await "the server $name" _database_started "$name"
    done
    export_urls "$@"
}

# export_urls NAME...
export_urls() {
    local name
    for name in "$@"; do
        export "${name^^}_URL=$(database_url "$(port_of "$name")")"
    done
}

# clone_database NAME STAGE
# Gives another stage a physical copy of a running server, for its start_databases.
clone_database() {
    mkdir -p "$work/$2/servers/$1"
    sql "$1" "INSTALL PLUGIN clone SONAME 'mysql_clone.so';
              CLONE LOCAL DATA DIRECTORY = '$work/$2/servers/$1/data'"
}

# remove_databases STAGE_FOLDER
remove_databases() {
    local folder
    for folder in "$1"/servers/*/; do
        kill_daemon "$folder"
        rm -rf -- "${folder}data"
    done
}

# sql NAME [STATEMENTS]
# Without statements it reads them from standard input, and answers each at once.
sql() {
    mariadb --no-defaults --skip-ssl --host=127.0.0.1 --port="$(port_of "$1")" \
        --user="$database_user" --password="$database_password" \
        --batch --skip-column-names --unbuffered ${2:+"--execute=$2"}
}

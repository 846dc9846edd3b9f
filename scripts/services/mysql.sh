# shellcheck shell=bash source-path=SCRIPTDIR/.. disable=SC2034 # services.sh reads the variables.
# MySQL, from conda-forge: Debian does not package it.

source "${scripts:?}/services/database.sh"

ports=(13307)
packages=(mariadb-client-core)
address=$(database_url "${ports[0]}")

readonly version=8.4
readonly prefix=${cache:?}/mysql-$version

download() (
    [[ ! -e $prefix/complete ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "mysql: micromamba is needed to install it, and is not on the PATH" >&2
        return "${unavailable:?}"
    fi
    mkdir -p "$cache"
    # Checkouts share the cache. An environment cannot be renamed, so a marker says it is whole.
    exec 8>"$prefix.lock"
    flock 8
    [[ ! -e $prefix/complete ]] || return 0

    echo "mysql: downloading MySQL $version" >&2
    rm -rf -- "$prefix"
    micromamba create --yes --quiet --root-prefix "$cache/micromamba" --prefix "$prefix" \
        --override-channels --channel conda-forge "mysql-server=$version" >&2
    touch "$prefix/complete"
)

initialize() {
    mkdir tmp
    "$prefix/bin/mysqld" --no-defaults --initialize-insecure --tmpdir="$PWD/tmp" \
        --user="$(id --user --name)" --datadir="$PWD/data"
}

launch() {
    start_database "${ports[0]}" "$prefix/bin/mysqld" --mysqlx=OFF
}

answers() {
    database_answers "${ports[0]}"
}

# shellcheck shell=bash source-path=SCRIPTDIR/.. disable=SC2034 # services.sh reads the variables.
# MariaDB, from Debian.

source "${scripts:?}/services/database.sh"

ports=(13306)
# Unlike mariadb-server, these start no system service.
packages=(mariadb-server-core mariadb-client-core)
address=$(database_url "${ports[0]}")

download() {
    :
}

initialize() {
    # A server that starts removes the temporary tables that it finds, so each has its own folder.
    mkdir tmp
    # A relative path, since this script splits an absolute one at its spaces.
    TMPDIR=$PWD/tmp mariadb-install-db --no-defaults --datadir=./data --skip-test-db --skip-name-resolve
}

launch() {
    start_database "${ports[0]}" /usr/sbin/mariadbd
}

answers() {
    database_answers "${ports[0]}"
}

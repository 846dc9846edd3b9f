# shellcheck shell=bash
# What MariaDB and MySQL share: the account and the settings. Both run in their own folder.

readonly database_user=penstock database_password=penstock-test

# database_url PORT
database_url() {
    echo "mysql://$database_user:$database_password@127.0.0.1:$1"
}

# start_database PORT SERVER [OPTION...]
start_database() {
    local port=$1 server=$2
    mkdir -p tmp
    cat >account.sql <<END
SET sql_log_bin = 0;
CREATE USER IF NOT EXISTS '$database_user'@'127.0.0.1' IDENTIFIED BY '$database_password';
GRANT ALL ON *.* TO '$database_user'@'127.0.0.1' WITH GRANT OPTION;
END
    local options=(
        --user="$(id --user --name)"
        --datadir="$PWD/data"
        --tmpdir="$PWD/tmp"
        --init-file="$PWD/account.sql"
        --bind-address=127.0.0.1
        --port="$port"
        # Relative to the data, since a socket's path may have only 107 bytes.
        --socket=socket
        --pid-file=server.pid
        --skip-name-resolve
        --server-id="$port"
        --log-bin=binlog
        --binlog-format=ROW
        --binlog-row-image=FULL
        --character-set-server=utf8mb4
        # Debezium refuses a system zone with an ambiguous name, such as CST.
        --default-time-zone=+00:00
        --innodb-buffer-pool-size=512M
        --max-allowed-packet=256M
        --max-connections=300
        --ssl-cert="${certificates:?}/localhost.pem"
        --ssl-key="$certificates/localhost.key"
    )
    start_daemon "$server" --no-defaults "${options[@]}" "${@:3}"
}

# database_answers PORT
database_answers() {
    mariadb --no-defaults --skip-ssl --connect-timeout=5 --host=127.0.0.1 --port="$1" \
        --user="$database_user" --password="$database_password" --execute='SELECT 1'
}

# shellcheck shell=bash source-path=SCRIPTDIR/..
# A Debezium connector for each server. It sends all its tables to the one topic JOB.SERVER.

source "${scripts:?}/demo/stream.sh"

# Each has the name of its topic.
connectors=()

# _put_connector SERVER DATABASES TABLES
_put_connector() {
    local name=${JOB:?}.$1
    # The snapshot reads definitions alone. Every marker of a cut-over waits for a poll, which
    # by default takes 500 ms. Nothing here can delete a topic, so its messages expire instead.
    connect_request PUT "connectors/$name/config" --data-binary @- <<END
{
    "connector.class": "io.debezium.connector.mysql.MySqlConnector",
    "database.hostname": "127.0.0.1",
    "database.port": "$(port_of "$1")",
    "database.user": "${database_user:?}",
    "database.password": "${database_password:?}",
    "database.server.id": "1",
    "database.include.list": "$2,_penstock,probe",
    "table.include.list": "$3,_penstock.markers,probe.ready",
    "snapshot.mode": "no_data",
    "snapshot.locking.mode": "none",
    "poll.interval.ms": "50",
    "tombstones.on.delete": "false",
    "include.schema.changes": "false",
    "schema.history.internal": "io.debezium.relational.history.MemorySchemaHistory",
    "schema.history.internal.store.only.captured.databases.ddl": "true",
    "topic.prefix": "$name",
    "transforms": "route",
    "transforms.route.type": "org.apache.kafka.connect.transforms.RegexRouter",
    "transforms.route.regex": ".*",
    "transforms.route.replacement": "$name",
    "topic.creation.default.partitions": "$partitions",
    "topic.creation.default.replication.factor": "1",
    "topic.creation.default.retention.ms": "86400000",
    "key.converter": "org.apache.kafka.connect.json.JsonConverter",
    "key.converter.schemas.enable": "false",
    "value.converter": "org.apache.kafka.connect.json.JsonConverter",
    "value.converter.schemas.enable": "false",
    "value.converter.replace.null.with.default": "false"
}
END
}

# Connect makes a topic for its first message, so one of these rows both creates the topic and
# shows that the connector follows the log. No job has a rule for them.
_probe_arrives() {
    sql "$1" "INSERT INTO probe.ready VALUES (NULL)"
    topic_holds "$JOB.$1" 1
}

# start_connectors DATABASES TABLES SERVER...
# The first two are Debezium's lists of regular expressions. It does not wait.
start_connectors() {
    local server reply
    for server in "${@:3}"; do
        sql "$server" "CREATE DATABASE probe; CREATE TABLE probe.ready (id SERIAL PRIMARY KEY)"
        connectors+=("$JOB.$server")
        reply=$(_put_connector "$server" "$1" "$2") || fail "Connect refused $server: $reply"
    done
}

await_connectors() {
    local name
    for name in "${connectors[@]}"; do
        await "the connector $name" _probe_arrives "${name##*.}"
    done
}

require_connectors() {
    local name error
    for name in "${connectors[@]}"; do
        error=$(connector_error "$name" 2>/dev/null) || true
        [[ -z $error ]] || fail "the connector $name failed: $error"
    done
}

delete_connectors() {
    local name
    for name in "${connectors[@]}"; do
        delete_connector "$name"
    done
    connectors=()
}

# Prints the sum of the end offsets of the stage's topics.
messages_published() {
    local name sizes size total=0
    for name in "${connectors[@]}"; do
        sizes=$(partition_sizes "$name") || fail "Kafka did not give the offsets of $name"
        for size in $sizes; do
            total=$((total + size))
        done
    done
    echo "$total"
}

# shellcheck shell=bash source-path=SCRIPTDIR/.. disable=SC2034 # services.sh reads the variables.
# Kafka Connect: one standalone worker, with Debezium's MySQL and PostgreSQL connectors on its class path.

source "${scripts:?}/services/java.sh"

ports=(18083)
packages=(default-jre-headless maven curl)
address=http://127.0.0.1:${ports[0]}
java_command connect

download() {
    download_jars connect
}

initialize() {
    mkdir data
}

launch() {
    cat >worker.properties <<END
bootstrap.servers=$(address_of kafka)
listeners=$address
key.converter=org.apache.kafka.connect.json.JsonConverter
value.converter=org.apache.kafka.connect.json.JsonConverter
offset.storage.file.filename=data/offsets
offset.flush.interval.ms=1000

# The default scans every class of every jar.
plugin.discovery=service_load
END
    start_daemon "${java[@]}" org.apache.kafka.connect.cli.ConnectStandalone worker.properties
}

answers() {
    curl --silent --fail --noproxy '*' --max-time 5 "$address/health"
}

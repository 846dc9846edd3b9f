# shellcheck shell=bash source-path=SCRIPTDIR/.. disable=SC2034 # services.sh reads the variables.
# Kafka: one node that is both broker and controller.

source "${scripts:?}/services/java.sh"

# Clear text, the controller, TLS, and SASL over TLS.
ports=(19092 19093 19094 19095)
packages=(default-jre-headless maven kcat)
address=127.0.0.1:${ports[0]}
java_command kafka

download() {
    download_jars kafka
}

configure() {
    local controller=127.0.0.1:${ports[1]} max_message_bytes=$((64 * 1024 * 1024))
    local secure=SSL://localhost:${ports[2]},SASL_SSL://localhost:${ports[3]}
    cat >server.properties <<END
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@$controller
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://$address,CONTROLLER://$controller,${secure//localhost/127.0.0.1}
advertised.listeners=PLAINTEXT://$address,$secure
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
log.dirs=data

ssl.keystore.type=PEM
ssl.keystore.location=${certificates:?}/keystore.pem
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_penstock="penstock-test";

auto.create.topics.enable=false
message.max.bytes=$max_message_bytes
replica.fetch.max.bytes=$max_message_bytes

# Tests form groups, and lose members, many times over.
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000

offsets.topic.num.partitions=2
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=2
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
log.cleaner.dedupe.buffer.size=8388608
END
}

initialize() {
    configure &&
        "${java[@]}" kafka.tools.StorageTool format --config server.properties \
            --cluster-id cGVuc3RvY2stdGVzdGluZw
}

launch() {
    configure
    start_daemon "${java[@]}" kafka.Kafka server.properties
}

answers() {
    [[ $(kcat -b "$address" -L -m 2) == *"broker 1 at"* ]]
}

# shellcheck shell=bash source-path=SCRIPTDIR/.. disable=SC2034 # services.sh reads the variables.
# OpenSearch, from conda-forge: one node, without the security plugin.

# HTTP, and transport between nodes.
ports=(19200 19300)
packages=(default-jre-headless curl)
address=opensearch://127.0.0.1:${ports[0]}

readonly version=2.19.1
readonly prefix=${cache:?}/opensearch-$version
readonly distribution=$prefix/libexec/opensearch

download() (
    [[ ! -e $prefix/complete ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "opensearch: micromamba is needed to install it, and is not on the PATH" >&2
        return "${unavailable:?}"
    fi
    mkdir -p "$cache"
    # Checkouts share the cache. An environment cannot be renamed, so a marker says it is whole.
    exec 8>"$prefix.lock"
    flock 8
    [[ ! -e $prefix/complete ]] || return 0

    echo "opensearch: downloading OpenSearch $version" >&2
    rm -rf -- "$prefix"
    # Its one dependency is the newest JDK, which lacks the security manager that it needs.
    micromamba create --yes --quiet --root-prefix "$cache/micromamba" --prefix "$prefix" \
        --override-channels --channel conda-forge --no-deps "opensearch=$version" >&2
    mkdir -p "$distribution/plugins"
    touch "$prefix/complete"
)

configure() {
    cp -- "$distribution/config/log4j2.properties" config/
    cat >config/jvm.options <<END
-Xms1536m
-Xmx1536m
-XX:+UseSerialGC
-XX:+ExitOnOutOfMemoryError
-Djava.net.preferIPv4Stack=true
-Djava.io.tmpdir=$PWD/tmp
END
    cat >config/opensearch.yml <<END
cluster.name: penstock-test
node.name: penstock-test
discovery.type: single-node
network.host: 127.0.0.1
http.port: ${ports[0]}
transport.port: ${ports[1]}
path.data: "$PWD/data"
path.logs: "$PWD/logs"
cluster.routing.allocation.disk.threshold_enabled: false
END
}

initialize() {
    mkdir config data logs tmp
}

launch() {
    local as_user=() java
    java=$(realpath -- "$(command -v java)")
    configure
    # It refuses to run as root. The cache and the checkout may lie in folders that only root can
    # enter, so it keeps the one capability for that; the secure bit makes access(2) heed it too.
    if ((EUID == 0)); then
        as_user=(
            setpriv --reuid=nobody --regid=nogroup --clear-groups --no-new-privs
            --securebits=+no_setuid_fixup --inh-caps=+dac_override --ambient-caps=+dac_override
        )
    fi
    start_daemon "${as_user[@]}" env OPENSEARCH_JAVA_HOME="${java%/bin/java}" \
        OPENSEARCH_PATH_CONF="$PWD/config" OPENSEARCH_TMPDIR="$PWD/tmp" \
        "$distribution/bin/opensearch"
}

answers() {
    curl --silent --fail --noproxy '*' --max-time 5 \
        "http://127.0.0.1:${ports[0]}/_cluster/health?wait_for_status=yellow&timeout=2s"
}

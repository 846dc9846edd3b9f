# shellcheck shell=bash source-path=SCRIPTDIR/.. disable=SC2034 # services.sh reads the variables.
# HBase: ZooKeeper, a master and a region server, on the local file system. The REST server in
# front of them is a stand-in, RestGateway.java.

source "${scripts:?}/services/java.sh"

# ZooKeeper, the master, the region server, and REST.
ports=(18081 18082 18084 18080)
packages=(curl default-jre-headless maven)
address=hbase://127.0.0.1:${ports[3]}
java_command hbase

download() {
    download_jars hbase
}

configure() {
    local name value
    {
        echo '<configuration>'
        while IFS='=' read -r name value; do
            echo "  <property><name>$name</name><value>$value</value></property>"
        done <<END
hbase.rootdir=file://$PWD/data
hbase.tmp.dir=$PWD/tmp
hadoop.tmp.dir=$PWD/tmp
hbase.unsafe.stream.capability.enforce=false
hbase.wal.provider=filesystem
hbase.zookeeper.quorum=127.0.0.1
hbase.zookeeper.property.clientPortAddress=127.0.0.1
hbase.zookeeper.property.clientPort=${ports[0]}
hbase.localcluster.assign.random.ports=false
hbase.master.hostname=localhost
hbase.master.ipc.address=127.0.0.1
hbase.master.port=${ports[1]}
hbase.master.info.port=-1
hbase.master.wait.on.regionservers.maxtostart=1
hbase.unsafe.regionserver.hostname=localhost
hbase.regionserver.ipc.address=127.0.0.1
hbase.regionserver.port=${ports[2]}
hbase.regionserver.info.port=-1
END
        echo '</configuration>'
    } >config/hbase-site.xml

    # One JVM holds everything, so that there is one process to kill.
    cat >Standalone.java <<END
import java.io.File;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

class Standalone {
    public static void main(String[] arguments) {
        try {
            DefaultMetricsSystem.setMiniClusterMode(true);
            var configuration = HBaseConfiguration.create();
            var zooKeeper = new MiniZooKeeperCluster(configuration);
            zooKeeper.addClientPort(${ports[0]});
            zooKeeper.startup(new File("zookeeper"));
            var cluster = new LocalHBaseCluster(configuration, 1, 1);
            cluster.startup();
            while (!cluster.getMaster(0).isInitialized()) {
                Thread.sleep(100);
            }
            var connection = ConnectionFactory.createConnection(configuration);
            RestGateway.start(connection, cluster.getRegionServer(0), ${ports[3]});
            cluster.join();
        } catch (Throwable error) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }
}
END
}

# The runtime's package has the compiler's class, though not the javac command.
compile() {
    rm -rf classes
    "${java[@]}" com.sun.tools.javac.Main -proc:none -d classes \
        Standalone.java "$scripts"/services/Rest*.java
}

initialize() {
    mkdir config tmp
}

launch() {
    local package
    for package in java.io java.lang java.lang.reflect java.nio java.util java.util.concurrent \
        jdk.internal.misc jdk.internal.ref sun.nio.ch; do
        java+=("--add-opens=java.base/$package=ALL-UNNAMED")
    done
    configure
    compile
    # After a crash the master would wait for the old sessions to expire. It needs nothing there.
    rm -rf zookeeper
    # Of two class paths, the last counts.
    start_daemon "${java[@]}" --class-path "config:classes:$(jar_folder hbase)/*" \
        -Djava.io.tmpdir="$PWD/tmp" Standalone
}

# The port opens only once the master has initialized.
answers() {
    curl --silent --fail --noproxy '*' --max-time 5 "http://127.0.0.1:${ports[3]}/version/cluster"
}

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executors;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.regionserver.HRegionServer;

/**
 * Stands in for HBase's REST server in tests, on top of a real HBase.
 *
 * <p>It answers JSON requests as version 2.6.4 does, surprising status codes included. It has no
 * XML, protobuf, compression, authentication, appends or filters on stateful scanners. It adds
 * {@code POST /TABLE/_flush} and {@code POST /TABLE/_compact}.
 */
final class RestGateway {
    private static final int MAX_URL_BYTES = 64 * 1024;

    private final RestReads reads;
    private final RestWrites writes;
    private final RestScanners scanners;
    private final RestTables tables;
    private final RestCluster cluster;
    private final RestStorage storage;

    private RestGateway(Connection hbase, HRegionServer regionServer) throws IOException {
        reads = new RestReads(hbase);
        writes = new RestWrites(hbase);
        scanners = new RestScanners(hbase);
        tables = new RestTables(hbase.getAdmin());
        cluster = new RestCluster(hbase.getAdmin());
        storage = new RestStorage(regionServer);
    }

    /** Serves on 127.0.0.1, in threads of its own. */
    static void start(Connection hbase, HRegionServer regionServer, int port) throws IOException {
        // Headers and body are written apart, so each reply would wait 40 ms for a delayed ACK.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 128);
        server.createContext("/", new RestGateway(hbase, regionServer)::serve);
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
    }

    private void serve(HttpExchange exchange) throws IOException {
        RestReply reply;
        try {
            reply = exchange.getRequestURI().toString().length() > MAX_URL_BYTES
                ? RestReply.text(414, "URI Too Long")
                : route(new RestRequest(exchange));
        } catch (Exception error) {
            reply = RestFailure.replyTo(error);
        }
        // If this throws the connection is dropped, so that a failed scan never looks complete.
        reply.send(exchange);
        exchange.close();
    }

    private RestReply route(RestRequest request) throws IOException {
        List<String> path = request.path();
        if (path.equals(List.of(""))) {
            return cluster.tables();
        } else if (path.equals(List.of("version", "cluster"))) {
            return cluster.version();
        } else if (path.get(0).equals("namespaces")) {
            return cluster.namespaces(request);
        } else if (path.size() == 1) {
            return RestReply.text(405, "Method Not Allowed");
        }
        return switch (path.get(1)) {
            case "schema" -> tables.schema(request);
            case "exists" -> tables.exists(request.table());
            case "scanner" -> scanners.serve(request);
            case "regions" -> RestReply.text(501, "Not Implemented");
            default -> routeRows(request, path.get(1));
        };
    }

    private RestReply routeRows(RestRequest request, String row) throws IOException {
        String method = request.method();
        if (method.equals("POST") && row.equals("_flush")) {
            return storage.flush(request.table());
        } else if (method.equals("POST") && row.equals("_compact")) {
            return storage.compact(request.table());
        }
        boolean multiget = row.startsWith("multiget");
        if (multiget || request.belowTable().endsWith("*")) {
            if (!method.equals("GET")) {
                return RestReply.text(405, "Method Not Allowed");
            }
            return multiget ? reads.multiget(request) : reads.scan(request);
        }
        var selection = RestSelection.parse(request.belowTable(), request.keyEncoding());
        return switch (method) {
            case "GET" -> reads.get(request, selection);
            case "PUT", "POST" -> writes.update(request, selection);
            case "DELETE" -> writes.delete(request, selection);
            default -> RestReply.text(405, "Method Not Allowed");
        };
    }
}

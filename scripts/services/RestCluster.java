import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;

/** What lies above tables: their list, namespaces (without properties), and the version. */
record RestCluster(Admin admin) {
    RestReply version() throws IOException {
        return RestReply.json(Map.of("Version", admin.getClusterMetrics().getHBaseVersion()));
    }

    RestReply tables() throws IOException {
        return list(admin.listTableNames(), TableName::getNameAsString);
    }

    RestReply namespaces(RestRequest request) throws IOException {
        List<String> names = List.of(admin.listNamespaces());
        List<String> path = request.path();
        if (path.size() == 1 || path.get(1).isEmpty()) {
            return RestReply.json(Map.of("Namespace", names));
        }
        String name = RestRequest.decode(path.get(1));
        String subject = "Namespace '" + name + "' ";
        boolean exists = names.contains(name);
        switch (request.method()) {
            case "GET":
                if (!exists) {
                    return RestReply.text(500, "Request failed.");
                }
                return path.size() > 2 && path.get(2).equals("tables")
                    ? list(admin.listTableNamesByNamespace(name), TableName::getQualifierAsString)
                    : RestReply.json(Collections.singletonMap("properties", null));
            case "POST":
                if (exists) {
                    return RestReply.text(403, subject + "already exists.");
                }
                admin.createNamespace(NamespaceDescriptor.create(name).build());
                return RestReply.created(request.url());
            case "PUT":
                return exists
                    ? RestReply.text(501, "Not Implemented")
                    : RestReply.text(403, subject + "does not exist.");
            case "DELETE":
                if (!exists) {
                    return RestReply.text(404, subject + "does not exist.");
                }
                admin.deleteNamespace(name);
                return RestReply.empty(200);
            default:
                return RestReply.text(405, "Method Not Allowed");
        }
    }

    private static RestReply list(TableName[] tables, Function<TableName, String> name)
        throws IOException {
        var entries = Arrays.stream(tables).map(table -> Map.of("name", name.apply(table)));
        return RestReply.json(Map.of("table", entries.toList()));
    }
}

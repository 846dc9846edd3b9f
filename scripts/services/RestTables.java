import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** What is done to a table as a whole. */
record RestTables(Admin admin) {
    RestReply schema(RestRequest request) throws IOException {
        return switch (request.method()) {
            case "GET" -> RestReply.json(describe(admin.getDescriptor(request.table())));
            case "PUT", "POST" -> define(request);
            case "DELETE" -> drop(request.table());
            default -> RestReply.text(405, "Method Not Allowed");
        };
    }

    RestReply exists(TableName table) throws IOException {
        return admin.tableExists(table) ? RestReply.empty(200) : RestReply.text(404, "Not found");
    }

    /** PUT replaces the whole schema of an existing table; POST, the families that it lists. */
    private RestReply define(RestRequest request) throws IOException {
        var schema = request.body(JsonNode.class);
        var name = request.table();
        boolean exists = admin.tableExists(name);
        boolean merges = exists && request.method().equals("POST");
        var table = merges
            ? TableDescriptorBuilder.newBuilder(admin.getDescriptor(name))
            : TableDescriptorBuilder.newBuilder(name);
        if (!merges) {
            readAttributes(schema, table::setValue);
        }
        for (JsonNode attributes : schema.path("ColumnSchema")) {
            var family = familyOf(attributes);
            table.removeColumnFamily(family.getName()).setColumnFamily(family);
        }
        if (exists) {
            admin.disableTable(name);
            admin.modifyTable(table.build());
            admin.enableTable(name);
        } else {
            admin.createTable(table.build());
        }
        return merges ? RestReply.empty(200) : RestReply.created(request.url());
    }

    private RestReply drop(TableName table) throws IOException {
        if (admin.isTableEnabled(table)) {
            admin.disableTable(table);
        }
        admin.deleteTable(table);
        return RestReply.empty(200);
    }

    private static ColumnFamilyDescriptor familyOf(JsonNode attributes) {
        var family = ColumnFamilyDescriptorBuilder.newBuilder(
            Bytes.toBytes(attributes.path("name").asText()));
        readAttributes(attributes, family::setValue);
        return family.build();
    }

    private static void readAttributes(JsonNode object, BiConsumer<String, String> set) {
        object.fields().forEachRemaining(field -> {
            if (!field.getKey().equals("name") && field.getValue().isValueNode()) {
                set.accept(field.getKey(), field.getValue().asText());
            }
        });
    }

    private static ObjectNode describe(TableDescriptor table) {
        var schema = RestReply.JSON.createObjectNode();
        schema.put("name", table.getTableName().getNameAsString());
        var families = schema.putArray("ColumnSchema");
        for (var family : table.getColumnFamilies()) {
            writeAttributes(
                family.getValues(), families.addObject().put("name", family.getNameAsString()));
        }
        writeAttributes(table.getValues(), schema);
        return schema;
    }

    private static void writeAttributes(Map<Bytes, Bytes> attributes, ObjectNode object) {
        attributes.forEach((name, value) ->
            object.put(Bytes.toString(name.copyBytes()), Bytes.toString(value.copyBytes())));
    }
}

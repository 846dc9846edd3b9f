import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;

/** A column, "family:qualifier", or a whole family, whose qualifier is null. */
record RestColumn(byte[] family, byte[] qualifier) {
    static RestColumn parse(byte[] name) {
        byte[][] parts = CellUtil.parseColumn(name);
        return new RestColumn(parts[0], parts.length > 1 ? parts[1] : null);
    }

    /** Refuses a whole family. */
    static RestColumn parseSingle(byte[] name) {
        var column = parse(name);
        if (column.isFamily()) {
            throw new RestFailure(400, "Bad request");
        }
        return column;
    }

    boolean isFamily() {
        return qualifier == null;
    }

    void addTo(Get get) {
        if (isFamily()) {
            get.addFamily(family);
        } else {
            get.addColumn(family, qualifier);
        }
    }

    void addTo(Scan scan) {
        if (isFamily()) {
            scan.addFamily(family);
        } else {
            scan.addColumn(family, qualifier);
        }
    }
}

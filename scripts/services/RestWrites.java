import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** Puts, deletes and increments. In a conditional one, the last cell is the expected value. */
record RestWrites(Connection hbase) {
    RestReply update(RestRequest request, RestSelection selection) throws IOException {
        var cells = request.body(RestCells.class);
        for (var row : cells.rows) {
            row.key = row.key != null ? row.key : selection.row;
        }
        String check = request.text("check", "");
        try (var table = hbase.getTable(request.table())) {
            return switch (check.toLowerCase(Locale.ROOT)) {
                case "" -> put(table, cells);
                case "put" -> putIf(table, onlyRow(cells));
                case "delete" -> deleteIf(table, onlyRow(cells));
                case "increment" -> increment(table, cells, request.flag("rr", false));
                case "append" -> RestReply.text(501, "Not Implemented");
                default -> RestReply.text(400, "Invalid check value '" + check + "'");
            };
        }
    }

    RestReply delete(RestRequest request, RestSelection selection) throws IOException {
        // A range that does not begin at zero is ignored.
        long upTo = selection.from == 0 ? selection.to : HConstants.LATEST_TIMESTAMP;
        var delete = new Delete(selection.row, upTo);
        for (var column : selection.columns) {
            if (column.isFamily()) {
                delete.addFamily(column.family(), upTo);
            } else {
                delete.addColumns(column.family(), column.qualifier(), upTo);
            }
        }
        try (var table = hbase.getTable(request.table())) {
            table.delete(delete);
        }
        return RestReply.empty(200);
    }

    private static RestReply put(Table table, RestCells cells) throws IOException {
        var puts = new ArrayList<Put>();
        for (var row : cells.rows) {
            puts.add(putOf(row.key, row.cells));
        }
        table.put(puts);
        return RestReply.empty(200);
    }

    private static RestReply putIf(Table table, RestCells.Row row) throws IOException {
        if (row.cells.size() < 2) {
            throw new RestFailure(400,
                "Bad request: Either row key is null or no data found for columns specified.");
        }
        byte[] checked = last(row).column;
        if (RestColumn.parseSingle(checked).qualifier().length == 0) {
            throw new RestFailure(400, "Bad request: Column incorrectly specified.");
        } else if (allButLast(row).stream().noneMatch(c -> Arrays.equals(c.column, checked))) {
            throw new RestFailure(400, "Bad request: The column to put and check do not match.");
        }
        return attempt(table, condition(row).build(putOf(row.key, allButLast(row))));
    }

    private static RestReply deleteIf(Table table, RestCells.Row row) throws IOException {
        var delete = new Delete(row.key);
        for (var cell : allButLast(row)) {
            var column = RestColumn.parse(cell.column);
            if (column.isFamily()) {
                delete.addFamily(column.family(), cell.timestamp);
            } else {
                // One version only, unlike DELETE.
                delete.addColumn(column.family(), column.qualifier(), cell.timestamp);
            }
        }
        if (delete.isEmpty()) {
            var checked = RestColumn.parseSingle(last(row).column);
            delete.addColumns(checked.family(), checked.qualifier());
        }
        return attempt(table, condition(row).build(delete));
    }

    private static RestReply increment(Table table, RestCells cells, boolean wantsResult)
        throws IOException {
        var row = onlyRow(cells);
        var increment = new Increment(row.key);
        for (var cell : row.cells) {
            var column = RestColumn.parseSingle(cell.column);
            long amount = Long.parseLong(Bytes.toString(cell.value));
            increment.addColumn(column.family(), column.qualifier(), amount);
        }
        table.increment(increment);
        // The real server, too, returns the request instead of the sums.
        return wantsResult ? RestReply.json(cells) : RestReply.empty(200);
    }

    private static Put putOf(byte[] key, List<RestCells.Entry> cells) {
        var put = new Put(key);
        for (var cell : cells) {
            var column = RestColumn.parseSingle(cell.column);
            put.addColumn(column.family(), column.qualifier(), cell.timestamp, cell.value);
        }
        return put;
    }

    private static CheckAndMutate.Builder condition(RestCells.Row row) {
        var expected = last(row);
        var column = RestColumn.parseSingle(expected.column);
        if (expected.value == null) {
            throw new RestFailure(400, "Bad request");
        }
        return CheckAndMutate.newBuilder(row.key)
            .ifEquals(column.family(), column.qualifier(), expected.value);
    }

    private static RestReply attempt(Table table, CheckAndMutate change) throws IOException {
        return RestReply.empty(table.checkAndMutate(change).isSuccess() ? 200 : 304);
    }

    private static RestCells.Row onlyRow(RestCells cells) {
        if (cells.rows.size() != 1) {
            throw new RestFailure(400, "Bad request: Number of rows specified is not 1.");
        }
        return cells.rows.get(0);
    }

    private static RestCells.Entry last(RestCells.Row row) {
        return row.cells.get(row.cells.size() - 1);
    }

    private static List<RestCells.Entry> allButLast(RestCells.Row row) {
        return row.cells.subList(0, row.cells.size() - 1);
    }
}

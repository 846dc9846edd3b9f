import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableNotEnabledException;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;

/** Stateful scanners, which are opened, read page by page, and deleted. */
final class RestScanners {
    /** The body that opens a scanner. */
    static final class Options {
        public byte[] startRow = {};
        public byte[] endRow = {};
        public boolean includeStartRow = true;
        public boolean includeStopRow = false;
        public List<byte[]> column = List.of();
        public long startTime = 0;
        public long endTime = Long.MAX_VALUE;
        public int maxVersions = Integer.MAX_VALUE;
        public int batch = Integer.MAX_VALUE;
        public int caching = -1;
        public boolean cacheBlocks = true;
        public String filter;
    }

    private record Cursor(ResultScanner scanner, int batch, Deque<Cell> restOfRow) {
        /** A limit on cells may cut a row in two. */
        synchronized RestCells page(long maxRows, long maxCells) throws IOException {
            var page = new RestCells();
            while (maxCells > 0 && page.rows.size() < maxRows && hasCells()) {
                var row = new RestCells.Row();
                row.key = CellUtil.cloneRow(restOfRow.peek());
                for (; maxCells > 0 && !restOfRow.isEmpty(); maxCells--) {
                    row.cells.add(RestCells.Entry.of(restOfRow.remove()));
                }
                page.rows.add(row);
            }
            return page;
        }

        private boolean hasCells() throws IOException {
            try {
                var result = restOfRow.isEmpty() ? scanner.next() : null;
                if (result != null) {
                    restOfRow.addAll(result.listCells());
                }
            } catch (TableNotFoundException error) {
                throw error;
            } catch (TableNotEnabledException error) {
                throw new RestFailure(410, "Gone");
            } catch (IOException error) {
                // The real server, too, only logs it, so that it looks like the end of the table.
                System.err.println("A scanner failed: " + error);
            }
            return !restOfRow.isEmpty();
        }
    }

    private final Connection hbase;
    private final Map<String, Cursor> cursors = new ConcurrentHashMap<>();

    RestScanners(Connection hbase) {
        this.hbase = hbase;
    }

    RestReply serve(RestRequest request) throws IOException {
        String id = request.path().size() > 2 ? request.path().get(2) : "";
        return switch (request.method() + (id.isEmpty() ? "" : " ID")) {
            case "PUT", "POST" -> open(request);
            case "GET ID" -> read(request, existing(cursors.get(id)));
            case "DELETE ID" -> {
                existing(cursors.remove(id)).scanner().close();
                yield RestReply.empty(200);
            }
            default -> RestReply.text(405, "Method Not Allowed");
        };
    }

    private RestReply open(RestRequest request) throws IOException {
        var options = request.body(Options.class);
        if (options.filter != null) {
            return RestReply.text(501, "Not Implemented");
        }
        var scan = new Scan().withStartRow(options.startRow, options.includeStartRow)
            .withStopRow(options.endRow, options.includeStopRow)
            .setTimeRange(options.startTime, options.endTime).readVersions(options.maxVersions)
            .setCaching(options.caching).setCacheBlocks(options.cacheBlocks);
        options.column.forEach(name -> RestColumn.parse(name).addTo(scan));
        String id = UUID.randomUUID().toString().replace("-", "");
        try (var table = hbase.getTable(request.table())) {
            cursors.put(id, new Cursor(table.getScanner(scan), options.batch, new ArrayDeque<>()));
        }
        return RestReply.created(request.url().replaceFirst("/?$", "/" + id));
    }

    private static RestReply read(RestRequest request, Cursor cursor) throws IOException {
        long rows = request.number("n", 0);
        long cells = request.number("c", 0);
        var page = cursor.page(
            rows > 0 ? rows : Long.MAX_VALUE, cells > 0 ? cells : Math.max(1, cursor.batch()));
        return page.rows.isEmpty() ? RestReply.empty(204) : RestReply.json(page);
    }

    private static Cursor existing(Cursor cursor) {
        if (cursor == null) {
            throw new RestFailure(404, "Not found");
        }
        return cursor;
    }
}

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.ParseFilter;
import org.apache.hadoop.hbase.filter.PrefixFilter;
import org.apache.hadoop.hbase.util.Bytes;

/** The reads that take one request: a row, many rows, and a stateless scan. */
record RestReads(Connection hbase) {
    private static final int SCAN_ROWS_PER_CALL = 10;

    RestReply get(RestRequest request, RestSelection selection) throws IOException {
        long from = selection.singleTime ? selection.to : selection.from;
        long to = selection.singleTime ? selection.to + 1 : selection.to;
        boolean single = selection.endRow == null;
        var scan = new Scan().withStartRow(selection.row)
            .withStopRow(single ? selection.row : selection.endRow, single)
            .setTimeRange(from, to).readVersions(versions(request));
        selection.columns.forEach(column -> column.addTo(scan));

        var results = new ArrayList<Result>();
        try (var table = hbase.getTable(request.table()); var scanner = table.getScanner(scan)) {
            for (Result result; (result = scanner.next()) != null;) {
                results.add(result);
            }
        } catch (DoNotRetryIOException error) {
            // A missing table or family looks like a missing row.
            results.clear();
        }
        return reply(results, "Not found");
    }

    RestReply multiget(RestRequest request) throws IOException {
        // These columns are plain text, whatever the encoding of keys.
        String shared = request.decodedBelowTable().replaceAll("multiget|/", "");
        var gets = new ArrayList<Get>();
        for (String row : request.parameters("row")) {
            var selection = RestSelection.parse(row, request.keyEncoding());
            var get = new Get(selection.row).setTimeRange(selection.from, selection.to)
                .readVersions(versions(request));
            selection.columns.forEach(column -> column.addTo(get));
            for (String name : shared.isEmpty() ? new String[0] : shared.split(",")) {
                RestColumn.parse(Bytes.toBytes(name)).addTo(get);
            }
            gets.add(get.setFilter(filters(request).size() > 0 ? filters(request) : null));
        }
        try (var table = hbase.getTable(request.table())) {
            return reply(List.of(table.get(gets)), "No rows found.");
        } catch (DoNotRetryIOException error) {
            throw new RestFailure(500, "Request failed.\r\n" + error);
        }
    }

    RestReply scan(RestRequest request) {
        long limit = Math.max(0, request.number("limit", Long.MAX_VALUE));
        return RestFailure.as500(() -> {
            try (var table = hbase.getTable(request.table())) {
                var scanner = table.getScanner(describeScan(request));
                var rows = StreamSupport.stream(scanner.spliterator(), false)
                    .limit(limit).map(RestCells.Row::of).iterator();
                // Lets a missing table or family fail before the status is sent.
                rows.hasNext();
                return RestReply.streamedJson(Map.of("Row", rows), scanner::close);
            }
        });
    }

    private static Scan describeScan(RestRequest request) throws IOException {
        String prefix = request.decodedBelowTable().split("\\*", 2)[0];
        String start = request.text("startrow", "");
        var scan = new Scan()
            .withStartRow(Bytes.toBytes(start.isEmpty() ? prefix : start),
                request.flag("includeStartRow", true))
            .withStopRow(Bytes.toBytes(request.text("endrow", "")),
                request.flag("includeStopRow", false))
            .setTimeRange(request.number("starttime", 0), request.number("endtime", Long.MAX_VALUE))
            .readVersions((int) request.number("maxversions", 1))
            .setBatch((int) request.number("batchsize", -1))
            .setReversed(request.flag("reversed", false))
            .setCaching(SCAN_ROWS_PER_CALL);
        for (String name : request.parameters("column")) {
            RestColumn.parse(Bytes.toBytes(name.trim())).addTo(scan);
        }
        var filters = filters(request);
        if (!prefix.isEmpty()) {
            filters.addFilter(new PrefixFilter(Bytes.toBytes(prefix)));
        }
        return filters.size() > 0 ? scan.setFilter(filters) : scan;
    }

    private static FilterList filters(RestRequest request) throws IOException {
        String encoded = request.text("filter_b64", null);
        byte[] text = encoded != null
            ? Base64.getUrlDecoder().decode(encoded)
            : Bytes.toBytes(request.text("filter", ""));
        return text.length == 0
            ? new FilterList()
            : new FilterList(new ParseFilter().parseFilterString(text));
    }

    private static int versions(RestRequest request) {
        return RestFailure.as500(() -> Integer.parseInt(request.text("v", "1")));
    }

    private static RestReply reply(List<Result> results, String ifNone) throws IOException {
        var cells = new RestCells();
        cells.rows = results.stream().filter(row -> !row.isEmpty()).map(RestCells.Row::of).toList();
        return cells.rows.isEmpty() ? RestReply.text(404, ifNone) : RestReply.json(cells);
    }
}

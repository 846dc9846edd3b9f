import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.hadoop.hbase.util.Bytes;

/** The cells that "ROW[,END][/COLUMN,...[/[FROM,]TO]]" names. A ROW ending in * is a prefix. */
final class RestSelection {
    byte[] row;
    /** Null if one row is selected. */
    byte[] endRow;
    final List<RestColumn> columns = new ArrayList<>();
    long from = 0;
    long to = Long.MAX_VALUE;
    /** Whether {@link #to} was given alone. Each operation reads that in its own way. */
    boolean singleTime;

    static RestSelection parse(String text, String encoding) {
        return RestFailure.as500(() -> new RestSelection(text.split("/"), encoding));
    }

    private RestSelection(String[] parts, String encoding) {
        String[] keys = parts[0].split(",", 2);
        String first = RestRequest.decode(keys[0]);
        if (first.isEmpty()) {
            throw new IllegalArgumentException("the row key is empty");
        } else if (first.endsWith("*")) {
            row = bytes(first.substring(0, first.length() - 1), encoding);
            endRow = Bytes.add(row, new byte[] {(byte) 0xff});
        } else {
            row = bytes(first, encoding);
            endRow = keys.length > 1 ? bytes(RestRequest.decode(keys[1]), encoding) : null;
        }
        if (parts.length > 1 && !parts[1].isEmpty()) {
            for (String name : parts[1].split(",")) {
                columns.add(RestColumn.parse(bytes(RestRequest.decode(name), encoding)));
            }
        }
        if (parts.length > 2) {
            String[] times = parts[2].split(",", 2);
            singleTime = times.length == 1;
            from = singleTime ? 0 : Long.parseLong(times[0]);
            to = Long.parseLong(times[times.length - 1]);
        }
    }

    private static byte[] bytes(String text, String encoding) {
        if (encoding == null) {
            return text.getBytes(UTF_8);
        } else if (encoding.matches("(b|base)64(url)?")) {
            return Base64.getUrlDecoder().decode(text);
        } else if (encoding.matches("(b|base)64basic")) {
            return Base64.getDecoder().decode(text);
        }
        throw new IllegalArgumentException("no key encoding is named " + encoding);
    }
}

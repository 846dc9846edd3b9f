import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.Result;

/** Rows of cells as they travel in JSON, where every byte array is base64. */
final class RestCells {
    @JsonPropertyOrder({"column", "timestamp", "$"})
    static final class Entry {
        public byte[] column;
        public long timestamp = HConstants.LATEST_TIMESTAMP;
        @JsonProperty("$") public byte[] value;

        static Entry of(Cell cell) {
            var entry = new Entry();
            entry.column =
                CellUtil.makeColumn(CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell));
            entry.timestamp = cell.getTimestamp();
            entry.value = CellUtil.cloneValue(cell);
            return entry;
        }
    }

    @JsonPropertyOrder({"key", "Cell"})
    static final class Row {
        public byte[] key;
        @JsonProperty("Cell") public List<Entry> cells = new ArrayList<>();

        static Row of(Result result) {
            var row = new Row();
            row.key = result.getRow();
            row.cells = Arrays.stream(result.rawCells()).map(Entry::of).toList();
            return row;
        }
    }

    @JsonProperty("Row") public List<Row> rows = new ArrayList<>();
}

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.HRegionServer;

/**
 * Flushes and compacts for tests. It calls the regions themselves, since a client can ask for a
 * compaction but cannot tell one that is queued from one that is done.
 */
record RestStorage(HRegionServer server) {
    RestReply flush(TableName table) throws IOException {
        for (var region : regions(table)) {
            // A flush that is under way may lack the latest writes, and refuses a second one.
            while (region.flush(true).getResult() == HRegion.FlushResult.Result.CANNOT_FLUSH
                && region.isAvailable()) {
                region.waitForFlushes();
            }
        }
        return RestReply.empty(200);
    }

    /** Flushes first, so that no delete marker survives in memory. */
    RestReply compact(TableName table) throws IOException {
        flush(table);
        for (var region : regions(table)) {
            // A compaction that is under way would keep its files out of this one.
            region.waitForFlushesAndCompactions();
            region.compact(true);
        }
        return RestReply.empty(200);
    }

    private List<HRegion> regions(TableName table) {
        var regions = server.getRegions(table);
        if (regions.isEmpty()) {
            throw new RestFailure(404, "Not found");
        }
        return regions;
    }
}

import java.util.concurrent.Callable;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;

/** Ends a request with a status, and chooses one for every other exception. */
@SuppressWarnings("serial")
final class RestFailure extends RuntimeException {
    private final int status;

    RestFailure(int status, String text) {
        super(text);
        this.status = status;
    }

    /** Runs a step whose exceptions the real server does not catch, whoever is at fault. */
    static <T> T as500(Callable<T> step) {
        try {
            return step.call();
        } catch (RestFailure failure) {
            throw failure;
        } catch (Exception error) {
            throw new RestFailure(500, "Request failed.\r\n" + error);
        }
    }

    static RestReply replyTo(Throwable error) {
        if (error instanceof RestFailure failure) {
            return RestReply.text(failure.status, failure.getMessage());
        } else if (error instanceof RetriesExhaustedWithDetailsException batch) {
            return replyTo(batch.getCause(0));
        } else if (error instanceof TableNotFoundException
            || error.getCause() instanceof TableNotFoundException
            || error instanceof NoSuchColumnFamilyException) {
            return RestReply.text(404, "Not found\r\n" + error);
        } else if (error instanceof RuntimeException) {
            return RestReply.text(400, "Bad request\r\n" + error);
        }
        return RestReply.text(503, "Unavailable\r\n" + error);
    }
}

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.TableName;

/** The parts of an HTTP request. */
final class RestRequest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpExchange exchange;
    private final byte[] body;
    private final List<String> path;
    private final Map<String, List<String>> query = new HashMap<>();

    RestRequest(HttpExchange exchange) throws IOException {
        this.exchange = exchange;
        body = exchange.getRequestBody().readAllBytes();
        path = List.of(exchange.getRequestURI().getRawPath().substring(1).split("/", -1));
        String text = exchange.getRequestURI().getRawQuery();
        for (String pair : text == null ? new String[0] : text.split("&")) {
            String[] sides = pair.split("=", 2);
            query.computeIfAbsent(decode(sides[0]), name -> new ArrayList<>())
                .add(sides.length == 2 ? decode(sides[1]) : "");
        }
    }

    static String decode(String text) {
        return URLDecoder.decode(text, UTF_8);
    }

    String method() {
        return exchange.getRequestMethod();
    }

    /** The URL without its query. */
    String url() {
        return "http://" + header("Host") + exchange.getRequestURI().getRawPath();
    }

    /** The segments of the path, not decoded. */
    List<String> path() {
        return path;
    }

    TableName table() {
        return TableName.valueOf(decode(path.get(0)));
    }

    /** The path after the table's name, not decoded. */
    String belowTable() {
        return String.join("/", path.subList(1, path.size()));
    }

    /** The same, decoded as a path, in which a plus sign is no space. */
    String decodedBelowTable() {
        return decode(belowTable().replace("+", "%2B"));
    }

    List<String> parameters(String name) {
        return query.getOrDefault(name, List.of());
    }

    String text(String name, String fallback) {
        return query.containsKey(name) ? query.get(name).get(0) : fallback;
    }

    boolean flag(String name, boolean fallback) {
        return Boolean.parseBoolean(text(name, String.valueOf(fallback)));
    }

    long number(String name, long fallback) {
        try {
            return Long.parseLong(text(name, String.valueOf(fallback)));
        } catch (NumberFormatException error) {
            throw new RestFailure(404, "Not Found");
        }
    }

    /** Null if keys are plain text. */
    String keyEncoding() {
        return header("Encoding") != null ? header("Encoding") : text("e", null);
    }

    <T> T body(Class<T> type) {
        if (header("Content-Type") == null
            || !header("Content-Type").startsWith("application/json")) {
            throw new RestFailure(415, "Unsupported Media Type");
        }
        return RestFailure.as500(() -> JSON.readValue(body, type));
    }

    private String header(String name) {
        return exchange.getRequestHeaders().getFirst(name);
    }
}

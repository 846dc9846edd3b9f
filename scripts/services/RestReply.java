import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;

/** An answer, ready to be sent. */
interface RestReply {
    ObjectMapper JSON = new ObjectMapper();

    void send(HttpExchange exchange) throws IOException;

    static RestReply empty(int status) {
        return exchange -> exchange.sendResponseHeaders(status, -1);
    }

    static RestReply created(String location) {
        return exchange -> {
            exchange.getResponseHeaders().set("Location", location);
            empty(201).send(exchange);
        };
    }

    static RestReply text(int status, String text) {
        return bytes(status, "text/plain", (text + "\r\n").getBytes(UTF_8));
    }

    static RestReply json(Object value) throws IOException {
        return bytes(200, "application/json", JSON.writeValueAsBytes(value));
    }

    /** Sends chunks as the value's iterators yield, and then closes their source. */
    static RestReply streamedJson(Object value, Runnable close) {
        return exchange -> {
            try {
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(200, 0);
                // Closed on success only: closing would write the missing brackets.
                var generator = JSON.getFactory().createGenerator(exchange.getResponseBody());
                JSON.writeValue(generator, value);
                generator.close();
            } finally {
                close.run();
            }
        };
    }

    private static RestReply bytes(int status, String type, byte[] body) {
        return exchange -> {
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        };
    }
}

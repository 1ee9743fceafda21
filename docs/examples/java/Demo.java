import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.postgresql.ds.PGSimpleDataSource;

/** An app with one user, around Latch.java. */
public final class Demo implements Latch.Users {
    private static final int MAX_BODY = 16_384;

    private final String dummyHash = hash(UUID.randomUUID().toString());
    private volatile Latch.User ada = new Latch.User("ada@example.com", hash("correct horse battery staple"));

    public static void main(String[] arguments) throws IOException {
        Map<String, String> env = System.getenv();
        PGSimpleDataSource database = new PGSimpleDataSource();
        database.setServerNames(new String[] {env.getOrDefault("PGHOST", "localhost")});
        database.setPortNumbers(new int[] {Integer.parseInt(env.getOrDefault("PGPORT", "5432"))});
        database.setDatabaseName(env.get("PGDATABASE"));
        database.setUser(env.get("PGUSER"));
        database.setPassword(env.get("PGPASSWORD"));

        Demo demo = new Demo();
        Latch latch = new Latch(database, demo);
        int port = Integer.parseInt(env.getOrDefault("PORT", "8000"));
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
        server.createContext("/login", exchange -> demo.handle(latch, exchange, false));
        server.createContext("/password", exchange -> demo.handle(latch, exchange, true));
        server.createContext("/code", exchange -> requestCode(latch, exchange));
        server.setExecutor(Executors.newFixedThreadPool(10));
        server.start();
        System.out.println("http://127.0.0.1:" + server.getAddress().getPort());
    }

    private void handle(Latch latch, HttpExchange exchange, boolean change) throws IOException {
        byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY + 1);
        Map<String, String> form = pairs(new String(body, UTF_8), "&");
        if (body.length > MAX_BODY || change && form.getOrDefault("new_password", "").isEmpty()) {
            reply(exchange, 400, "The form is too long, or has no new password.");
            return;
        }
        Latch.Result result = latch.signIn(form.get("email"), form.get("password"), form.get("code"), client(exchange),
            () -> "solved".equals(form.get("captcha"))); // A real app asks its CAPTCHA service.
        if (result instanceof Latch.Refused refused) {
            if (refused.retryAfter() > 0) {
                exchange.getResponseHeaders().set("Retry-After", String.valueOf(refused.retryAfter()));
            }
            reply(exchange, refused.status(), refused.text());
        } else if (result instanceof Latch.SignedIn signedIn) {
            try {
                if (change) {
                    ada = new Latch.User(signedIn.user().email(), hash(form.get("new_password")));
                    latch.passwordChanged(ada);
                }
                reply(exchange, 200, change ? "Changed." : "Signed in.");
            } catch (SQLException error) {
                reply(exchange, 503, "The password changed, but its devices are still known.");
            }
        }
    }

    private static void requestCode(Latch latch, HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY + 1);
        String email = pairs(new String(body, UTF_8), "&").get("email");
        try {
            if (body.length <= MAX_BODY && latch.requestCode(email, client(exchange))) {
                reply(exchange, 202, "If that email has an account, look for a code in its mail.");
            } else {
                reply(exchange, 400, "Send an email, without NUL.");
            }
        } catch (SQLException error) {
            System.err.println("the request for a code failed: " + error);
            reply(exchange, 503, "Try again later.");
        }
    }

    private static Latch.Client client(HttpExchange exchange) {
        Headers headers = exchange.getRequestHeaders();
        String cookies = Optional.ofNullable(headers.getFirst("Cookie")).orElse("");
        return new Latch.Client(exchange.getRemoteAddress().getAddress(),
            Stream.of("X-Forwarded-For", "Forwarded", "X-Real-IP").anyMatch(headers::containsKey),
            pairs(cookies, "; ").get(Latch.COOKIE), cookie -> exchange.getResponseHeaders().add("Set-Cookie", cookie));
    }

    /** Prints the code. A real app mails it, and never logs it. */
    @Override
    public void mailCode(Latch.User user, String code) {
        System.out.println("mail to " + user.email() + ": your code is " + code);
    }

    @Override
    public Optional<Latch.User> find(String email) {
        return Optional.of(ada).filter(user -> user.email().equalsIgnoreCase(email.strip()));
    }

    @Override
    public boolean verify(String hash, String password) {
        System.err.println("compared with the " + (hash.equals(ada.hash()) ? "stored" : "dummy") + " hash");
        return MessageDigest.isEqual(hash.getBytes(UTF_8), hash(password, hash.split(":")[0]).getBytes(UTF_8));
    }

    @Override
    public String dummyHash() {
        return dummyHash;
    }

    private static String hash(String password) {
        return hash(password, UUID.randomUUID().toString());
    }

    private static String hash(String password, String salt) {
        try {
            PBEKeySpec spec = new PBEKeySpec(password.toCharArray(), salt.getBytes(UTF_8), 10_000, 256);
            byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(spec).getEncoded();
            return salt + ":" + HexFormat.of().formatHex(key);
        } catch (GeneralSecurityException error) {
            throw new IllegalStateException(error);
        }
    }

    private static Map<String, String> pairs(String text, String separator) {
        Map<String, String> pairs = new HashMap<>();
        for (String pair : text.split(separator)) {
            String[] parts = pair.split("=", 2);
            try {
                pairs.put(parts[0], parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "");
            } catch (IllegalArgumentException badEscape) {
                pairs.put(parts[0], "");
            }
        }
        return pairs;
    }

    private static void reply(HttpExchange exchange, int status, String text) throws IOException {
        try (exchange) {
            byte[] body = text.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}

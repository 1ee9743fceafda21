import java.net.InetAddress;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** Latch for JDBC, under any web framework. */
public final class Latch {
    public static final String COOKIE = "__Host-device";

    public record User(String email, String hash) {}

    public interface Users {
        Optional<User> find(String email) throws SQLException;

        boolean verify(String hash, String password);

        /** A hash of a random secret, as costly as a real one. */
        String dummyHash();

        /** It must only queue the mail: waiting for it would show which emails have accounts. */
        void mailCode(User user, String code);
    }

    /**
     * Who is asking. {@code isProxy} says that the address may be a proxy's, {@code device} is the cookie's value or
     * null, and {@code setCookie} sends a Set-Cookie header.
     */
    public record Client(InetAddress address, boolean isProxy, String device, Consumer<String> setCookie) {
        private String inet() {
            return address.getHostAddress().split("%")[0]; // inet takes no IPv6 zone.
        }

        /** A proxy's address must not become familiar, since a thief shares it. */
        private String inetUnlessProxy() {
            return isProxy ? null : inet();
        }

        private void setDevice(String token) {
            if (token != null) {
                setCookie.accept(
                    COOKIE + "=" + token + "; Max-Age=" + 180 * 86400 + "; Path=/; Secure; HttpOnly; SameSite=Lax");
            }
        }
    }

    public sealed interface Result {}

    public record SignedIn(User user) implements Result {}

    /** {@code retryAfter} is in seconds, or 0 if there is no such header to send. */
    public record Refused(int status, String text, int retryAfter) implements Result {}

    private record Claim(boolean compare, String attempt, int retryAfter, String message, boolean needsPass) {}

    private record Finish(String outcome, String code, String deviceToken) {}

    private interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final DataSource database;
    private final Users users;

    /** {@code database} must not join the request's transaction: a rollback would erase the failure. */
    public Latch(DataSource database, Users users) {
        this.database = database;
        this.users = users;
    }

    /** {@code code} is a mailed one. Any string may be null. Only a siege asks {@code solvedCaptcha}. */
    public Result signIn(String email, String password, String code, Client client, BooleanSupplier solvedCaptcha) {
        if (!isText(email) || !isText(password)) {
            return new Refused(400, "Send an email and a password, without NUL.", 0);
        }
        try {
            String login = users.find(email).map(User::email).orElse(email);
            String device = redeemCode(login, code, client).orElse(client.device());
            Claim claim = claim(login, client, isText(device) ? device : null);
            if (claim.needsPass() && solvedCaptcha.getAsBoolean()) {
                claim = claim(login, client, text("SELECT latch.issue_pass(?)", login));
            }
            if (claim.retryAfter() > 0) {
                String text = claim.needsPass() ? "Solve the CAPTCHA to sign in." : "Too many attempts.";
                return new Refused(429, text, claim.retryAfter());
            }
            // Read again: a hash from before the claim may have been reset since.
            boolean compare = claim.compare();
            Optional<User> candidate = users.find(login).filter(found -> compare && found.hash() != null);
            boolean right = users.verify(candidate.map(User::hash).orElse(users.dummyHash()), password);
            if (candidate.isEmpty() || !right) {
                return new Refused(401, claim.message(), 0);
            }
            return finish(claim, candidate.get(), client);
        } catch (SQLException error) {
            System.getLogger("latch").log(System.Logger.Level.ERROR, "sign-in failed", error);
            return new Refused(503, "Try again later.", 0);
        }
    }

    /** Mails a code that takes its owner through a lock or a siege. False if the email is not text that can be looked up. */
    public boolean requestCode(String email, Client client) throws SQLException {
        if (!isText(email)) {
            return false;
        }
        Optional<User> user = users.find(email);
        String code = text("SELECT latch.request_code(?, ?::inet)", user.map(User::email).orElse(email), client.inet());
        if (code != null && user.isPresent()) {
            users.mailCode(user.get(), code);
        }
        return true;
    }

    /** Call it once a new password is committed. */
    public void passwordChanged(User user) throws SQLException {
        call("SELECT latch.reset_login(?)", row -> null, user.email());
    }

    /** A code only makes this browser a known device, whose token is returned. The password is still compared. */
    private Optional<String> redeemCode(String login, String code, Client client) throws SQLException {
        if (!isText(code)) {
            return Optional.empty();
        }
        String token = text("SELECT latch.redeem_code(?, ?, ?::inet)", login, code, client.inetUnlessProxy());
        client.setDevice(token);
        return Optional.ofNullable(token);
    }

    private Claim claim(String login, Client client, String deviceOrPass) throws SQLException {
        return call(
            "SELECT compare, attempt, retry_after, message, needs_pass FROM latch.claim_login_attempt(?, ?::inet, ?)",
            row -> new Claim(row.getBoolean(1), row.getString(2), row.getInt(3), row.getString(4), row.getBoolean(5)),
            login, client.inet(), deviceOrPass);
    }

    private Result finish(Claim claim, User user, Client client) throws SQLException {
        Finish finish = call(
            "SELECT outcome, code, device_token FROM latch.finish_login_attempt(?::uuid, ?::inet)",
            row -> new Finish(row.getString(1), row.getString(2), row.getString(3)),
            claim.attempt(), client.inetUnlessProxy());
        switch (finish.outcome()) {
            case "signed_in":
                client.setDevice(finish.deviceToken());
                return new SignedIn(user);
            case "confirm":
                if (finish.code() != null) {
                    users.mailCode(user, finish.code());
                }
                return new Refused(403, "Send your password again, with the code from our latest mail.", 0);
            default:
                return new Refused(401, claim.message(), 0);
        }
    }

    private String text(String sql, String... arguments) throws SQLException {
        return call(sql, row -> row.getString(1), arguments);
    }

    private <T> T call(String sql, RowReader<T> reader, String... arguments) throws SQLException {
        try (Connection connection = database.getConnection();
             PreparedStatement statement = connection.prepareStatement(sql)) {
            connection.setAutoCommit(true); // Some pools turn it off.
            for (int i = 0; i < arguments.length; i++) {
                statement.setString(i + 1, arguments[i]);
            }
            try (ResultSet row = statement.executeQuery()) {
                row.next();
                return reader.read(row);
            }
        }
    }

    private static boolean isText(String value) {
        return value != null && !value.isEmpty() && value.indexOf('\0') < 0;
    }
}

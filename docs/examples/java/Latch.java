import java.net.InetAddress;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.BooleanSupplier;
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
    }

    public sealed interface Result {}

    /** {@code setCookie} is the value of a Set-Cookie header. */
    public record SignedIn(User user, Optional<String> setCookie) implements Result {}

    /** {@code retryAfter} is in seconds, or 0 if there is no such header to send. */
    public record Refused(int status, String text, int retryAfter) implements Result {}

    private record Claim(
        boolean compare, String attempt, int retryAfter, boolean knownDevice, String message, boolean needsPass) {}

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

    /** {@code device} is the cookie's value. Any string may be null. Only a siege asks {@code solvedCaptcha}. */
    public Result signIn(
        String email, String password, InetAddress client, String device, BooleanSupplier solvedCaptcha) {
        if (!isText(email) || !isText(password)) {
            return new Refused(400, "Send an email and a password, without NUL.", 0);
        }
        try {
            String login = users.find(email).map(User::email).orElse(email);
            String address = client.getHostAddress().split("%")[0]; // inet takes no IPv6 zone.
            Claim claim = claim(login, address, isText(device) ? device : null);
            if (claim.needsPass() && solvedCaptcha.getAsBoolean()) {
                claim = claim(login, address, call("SELECT latch.issue_pass(?)", row -> row.getString(1), login));
            }
            if (claim.retryAfter() > 0) {
                String text = claim.needsPass() ? "Solve the CAPTCHA to sign in." : "Too many attempts.";
                return new Refused(429, text, claim.retryAfter());
            }
            // Read again: a hash from before the claim may have been reset since.
            boolean compare = claim.compare();
            Optional<User> candidate = users.find(login).filter(found -> compare && found.hash() != null);
            boolean right = users.verify(candidate.map(User::hash).orElse(users.dummyHash()), password);
            if (candidate.isEmpty() || !right
                || !call("SELECT latch.clear_login_attempt(?::uuid)", row -> row.getBoolean(1), claim.attempt())) {
                return new Refused(401, claim.message(), 0);
            }
            // With a second factor, remember the device after it.
            return new SignedIn(candidate.get(), claim.knownDevice() ? Optional.empty() : rememberDevice(login));
        } catch (SQLException error) {
            System.getLogger("latch").log(System.Logger.Level.ERROR, "sign-in failed", error);
            return new Refused(503, "Try again later.", 0);
        }
    }

    /** Call it once a new password is committed. */
    public void passwordChanged(User user) throws SQLException {
        call("SELECT latch.reset_login(?)", row -> null, user.email());
    }

    private Claim claim(String login, String address, String deviceOrPass) throws SQLException {
        return call(
            "SELECT compare, attempt, retry_after, known_device, message, needs_pass"
                + " FROM latch.claim_login_attempt(?, ?::inet, ?)",
            row -> new Claim(row.getBoolean(1), row.getString(2), row.getInt(3),
                row.getBoolean(4), row.getString(5), row.getBoolean(6)),
            login, address, deviceOrPass);
    }

    private Optional<String> rememberDevice(String login) throws SQLException {
        return Optional.ofNullable(call("SELECT latch.remember_device(?)", row -> row.getString(1), login))
            .map(token -> COOKIE + "=" + token + "; Max-Age=" + 180 * 86400
                + "; Path=/; Secure; HttpOnly; SameSite=Lax");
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

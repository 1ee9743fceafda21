<?php

declare(strict_types=1);

// Latch for PDO.

final class User
{
    public function __construct(public readonly string $email, public readonly string $hash)
    {
    }
}

interface Users
{
    public function find(string $email): ?User;

    public function verify(string $hash, string $password): bool;

    /** A hash of a random secret, as costly as a real one, made beforehand. */
    public function dummyHash(): string;
}

final class Latch
{
    private const COOKIE = '__Host-device';

    /**
     * @param PDO $pdo must be in no transaction: a rollback would erase the failure.
     * @param ?Closure(): bool $solvedCaptcha is asked only under siege. Without it, only known devices get through.
     */
    public function __construct(
        private readonly PDO $pdo,
        private readonly Users $users,
        private readonly ?Closure $solvedCaptcha = null,
    ) {
    }

    /** Returns the user whose password was posted. Otherwise it answers the request and exits. */
    public function requirePassword(): User
    {
        $email = self::text($_POST['email'] ?? null);
        $password = self::text($_POST['password'] ?? null);
        if ($email === null || $password === null) {
            self::refuse(400, 'Send an email and a password, in UTF-8 without NUL.');
        }
        try {
            return $this->signIn($email, $password);
        } catch (PDOException $error) {
            error_log("sign-in failed: {$error->getMessage()}");
            self::refuse(503, 'Try again later.');
        }
    }

    /** Call it once a new password is committed. */
    public function passwordChanged(User $user): void
    {
        $this->call('SELECT latch.reset_login(?)', $user->email);
    }

    private function signIn(string $email, #[SensitiveParameter] string $password): User
    {
        $login = $this->users->find($email)?->email ?? $email;
        $claim = $this->claim($login, self::text($_COOKIE[self::COOKIE] ?? null));
        if ($claim->needs_pass && $this->solvedCaptcha?->__invoke()) {
            $claim = $this->claim($login, $this->call('SELECT latch.issue_pass(?) AS pass', $login)->pass);
        }
        if ($claim->retry_after !== null) {
            header("Retry-After: $claim->retry_after");
            self::refuse(429, $claim->needs_pass ? 'Solve the CAPTCHA to sign in.' : 'Too many attempts.');
        }
        $user = $this->users->find($login); // Read again: a hash from before the claim may have been reset since.
        $candidate = $claim->compare ? $user : null;
        $right = $this->users->verify($candidate?->hash ?? $this->users->dummyHash(), $password);
        if (!$candidate || !$right || !$this->call('SELECT latch.clear_login_attempt(?) AS ok', $claim->attempt)->ok) {
            self::refuse(401, $claim->message);
        }
        // With a second factor, do this after it.
        if (!$claim->known_device && $token = $this->call('SELECT latch.remember_device(?) AS token', $login)->token) {
            setcookie(self::COOKIE, $token, [
                'expires' => time() + 180 * 86400, 'path' => '/', 'secure' => true, 'httponly' => true, 'samesite' => 'Lax',
            ]);
        }
        return $candidate;
    }

    private function claim(string $login, ?string $deviceOrPass): stdClass
    {
        return $this->call(
            'SELECT compare, attempt, retry_after, known_device, message, needs_pass'
                . ' FROM latch.claim_login_attempt(?, ?, ?)',
            $login,
            explode('%', $_SERVER['REMOTE_ADDR'])[0], // inet takes no IPv6 zone.
            $deviceOrPass,
        );
    }

    private function call(string $sql, ?string ...$arguments): stdClass
    {
        $statement = $this->pdo->prepare($sql);
        $statement->execute($arguments);
        return $statement->fetchObject();
    }

    /** PDO would cut a value short at a NUL, and PostgreSQL refuses bad UTF-8. */
    private static function text(mixed $value): ?string
    {
        return is_string($value) && preg_match('/\A[^\0]+\z/u', $value) === 1 ? $value : null;
    }

    private static function refuse(int $status, string $text): never
    {
        http_response_code($status);
        header('Content-Type: text/plain');
        exit($text);
    }
}

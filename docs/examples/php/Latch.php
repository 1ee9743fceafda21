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

    /** It must only queue the mail: waiting for it would show which emails have accounts. */
    public function mailCode(User $user, string $code): void;
}

final class Latch
{
    private const COOKIE = '__Host-device';

    /**
     * @param PDO $pdo must be in no transaction: a rollback would erase the failure.
     * @param ?Closure(): bool $solvedCaptcha is asked only under siege. Without it, a new browser needs a code.
     */
    public function __construct(
        private readonly PDO $pdo,
        private readonly Users $users,
        private readonly ?Closure $solvedCaptcha = null,
    ) {
    }

    /** Returns the user whose password was posted, with a mailed code if need be. Otherwise it answers and exits. */
    public function requirePassword(): User
    {
        $email = self::text($_POST['email'] ?? null);
        $password = self::text($_POST['password'] ?? null);
        if ($email === null || $password === null) {
            self::answer(400, 'Send an email and a password, in UTF-8 without NUL.');
        }
        try {
            return $this->signIn($email, $password);
        } catch (PDOException $error) {
            error_log("sign-in failed: {$error->getMessage()}");
            self::answer(503, 'Try again later.');
        }
    }

    /** Mails a code that takes its owner through a lock or a siege. It answers alike for any email, and exits. */
    public function requestCode(): never
    {
        $email = self::text($_POST['email'] ?? null) ?? self::answer(400, 'Send an email, in UTF-8 without NUL.');
        try {
            $user = $this->users->find($email);
            $code = $this->call('SELECT latch.request_code(?, ?) AS code', $user?->email ?? $email, self::peer())->code;
            if ($user && $code) {
                $this->users->mailCode($user, $code);
            }
        } catch (PDOException $error) {
            error_log("the request for a code failed: {$error->getMessage()}");
            self::answer(503, 'Try again later.');
        }
        self::answer(202, 'If that email has an account, look for a code in its mail.');
    }

    /** Call it once a new password is committed. */
    public function passwordChanged(User $user): void
    {
        $this->call('SELECT latch.reset_login(?)', $user->email);
    }

    private function signIn(string $email, #[SensitiveParameter] string $password): User
    {
        $login = $this->users->find($email)?->email ?? $email;
        $claim = $this->claim($login, $this->redeemCode($login) ?? self::text($_COOKIE[self::COOKIE] ?? null));
        if ($claim->needs_pass && $this->solvedCaptcha?->__invoke()) {
            $claim = $this->claim($login, $this->call('SELECT latch.issue_pass(?) AS pass', $login)->pass);
        }
        if ($claim->retry_after !== null) {
            header("Retry-After: $claim->retry_after");
            self::answer(429, $claim->needs_pass ? 'Solve the CAPTCHA to sign in.' : 'Too many attempts.');
        }
        $user = $this->users->find($login); // Read again: a hash from before the claim may have been reset since.
        $candidate = $claim->compare ? $user : null;
        $right = $this->users->verify($candidate?->hash ?? $this->users->dummyHash(), $password);
        if (!$candidate || !$right) {
            self::answer(401, $claim->message);
        }
        $finish = $this->call(
            'SELECT outcome, code, device_token FROM latch.finish_login_attempt(?, ?)',
            $claim->attempt,
            self::peerUnlessForwarded(),
        );
        if ($finish->outcome === 'confirm') {
            if ($finish->code !== null) {
                $this->users->mailCode($candidate, $finish->code);
            }
            self::answer(403, 'Send your password again, with the code from our latest mail.');
        }
        if ($finish->outcome !== 'signed_in') {
            self::answer(401, $claim->message);
        }
        self::setDevice($finish->device_token);
        return $candidate;
    }

    /** A posted code only makes this browser a known device, whose token is returned. The password is still compared. */
    private function redeemCode(string $login): ?string
    {
        $code = self::text($_POST['code'] ?? null);
        if ($code === null) {
            return null;
        }
        $token = $this->call('SELECT latch.redeem_code(?, ?, ?) AS token', $login, $code, self::peerUnlessForwarded())->token;
        self::setDevice($token);
        return $token;
    }

    private function claim(string $login, ?string $deviceOrPass): stdClass
    {
        return $this->call(
            'SELECT compare, attempt, retry_after, known_device, message, needs_pass'
                . ' FROM latch.claim_login_attempt(?, ?, ?)',
            $login,
            self::peer(),
            $deviceOrPass,
        );
    }

    private function call(string $sql, ?string ...$arguments): stdClass
    {
        $statement = $this->pdo->prepare($sql);
        $statement->execute($arguments);
        return $statement->fetchObject();
    }

    private static function setDevice(?string $token): void
    {
        if ($token !== null) {
            setcookie(self::COOKIE, $token, [
                'expires' => time() + 180 * 86400, 'path' => '/', 'secure' => true, 'httponly' => true, 'samesite' => 'Lax',
            ]);
        }
    }

    private static function peer(): string
    {
        return explode('%', $_SERVER['REMOTE_ADDR'])[0]; // inet takes no IPv6 zone.
    }

    /** Null if the peer is a proxy. Its address must not become familiar, since a thief shares it. */
    private static function peerUnlessForwarded(): ?string
    {
        $header = $_SERVER['HTTP_X_FORWARDED_FOR'] ?? $_SERVER['HTTP_FORWARDED'] ?? $_SERVER['HTTP_X_REAL_IP'] ?? null;
        return $header === null ? self::peer() : null;
    }

    /** PDO would cut a value short at a NUL, and PostgreSQL refuses bad UTF-8. */
    private static function text(mixed $value): ?string
    {
        return is_string($value) && preg_match('/\A[^\0]+\z/u', $value) === 1 ? $value : null;
    }

    private static function answer(int $status, string $text): never
    {
        http_response_code($status);
        header('Content-Type: text/plain');
        exit($text);
    }
}

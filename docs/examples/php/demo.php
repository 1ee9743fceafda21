<?php

declare(strict_types=1);

// An app with one user, around Latch.php. Run from the command line, it makes its table.

require __DIR__ . '/Latch.php';

final class DemoUsers implements Users
{
    public function __construct(private readonly PDO $pdo)
    {
    }

    public function find(string $email): ?User
    {
        $statement = $this->pdo->prepare('SELECT email, hash FROM php_users WHERE email = lower(trim(?))');
        $statement->execute([$email]);
        $row = $statement->fetch(PDO::FETCH_ASSOC);
        return $row ? new User(...$row) : null;
    }

    public function verify(string $hash, string $password): bool
    {
        error_log('compared with the ' . ($hash === $this->dummyHash() ? 'dummy' : 'stored') . ' hash');
        return password_verify($password, $hash);
    }

    public function dummyHash(): string
    {
        return '$2y$08$7.knqAQs3Fqlzz/UB3Sn6OB8KpbaLx7h4u69XUqFPXvQfnBEv.C82';
    }

    /** Prints the code. A real app mails it, and never logs it. */
    public function mailCode(User $user, string $code): void
    {
        error_log("mail to $user->email: your code is $code");
    }

    public function save(string $email, string $password): void
    {
        $this->pdo->prepare('INSERT INTO php_users VALUES (?, ?) ON CONFLICT (email) DO UPDATE SET hash = excluded.hash')
            ->execute([$email, password_hash($password, PASSWORD_BCRYPT, ['cost' => 8])]);
    }
}

$pdo = new PDO('pgsql:');
$users = new DemoUsers($pdo);
// A real app asks its CAPTCHA service.
$latch = new Latch($pdo, $users, fn (): bool => ($_POST['captcha'] ?? null) === 'solved');

if (PHP_SAPI === 'cli') {
    $pdo->exec('CREATE TABLE IF NOT EXISTS php_users (email text PRIMARY KEY, hash text NOT NULL)');
    $users->save('ada@example.com', 'correct horse battery staple');
} elseif ($_SERVER['REQUEST_URI'] === '/login') {
    $latch->requirePassword();
    echo 'Signed in.';
} elseif ($_SERVER['REQUEST_URI'] === '/code') {
    $latch->requestCode();
} elseif ($_SERVER['REQUEST_URI'] === '/password') {
    $password = $_POST['new_password'] ?? null;
    if (!is_string($password) || $password === '' || str_contains($password, "\0")) {
        http_response_code(400);
        exit('Send a new password.');
    }
    $user = $latch->requirePassword();
    $users->save($user->email, $password);
    $latch->passwordChanged($user);
    echo 'Changed.';
} else {
    http_response_code(404);
}

"""Prints hashes.tsv. Needs Django, Werkzeug, argon2-cffi, bcrypt, PHP and Ruby's bcrypt."""

import base64
import hashlib
import os
import struct
import subprocess

import argon2
import bcrypt
from django.conf import settings
from django.contrib.auth import hashers
from werkzeug.security import generate_password_hash

# Not NFC, so a comparison that normalises fails.
SECRET = "cre\u0300me bru\u0302le\u0301e for the lockkeeper"
LONG = "the tail of this passphrase lies beyond the seventy-two bytes that bcrypt reads"
RAW = SECRET.encode()


def row(name: str, hashed: str, secret: str = SECRET) -> None:
    print(name, secret, hashed, sep="\t")


def run(*command: str) -> str:
    return subprocess.check_output(command, text=True)


def php(arguments: str, secret: str = SECRET) -> str:
    return run("php", "-r", f"echo password_hash($argv[1], {arguments});", secret)


def b64(raw: bytes) -> str:
    return base64.b64encode(raw).decode()


settings.configure()
for hasher in (
    hashers.PBKDF2PasswordHasher(),
    hashers.PBKDF2SHA1PasswordHasher(),
    hashers.Argon2PasswordHasher(),
    hashers.BCryptPasswordHasher(),
    hashers.BCryptSHA256PasswordHasher(),
):
    hasher.rounds, hasher.iterations = 5, 2000
    row(f"django-{hasher.algorithm}", hasher.encode(SECRET, hasher.salt()))
row("django-bcrypt_sha256-long", hasher.encode(LONG, hasher.salt()), LONG)

for digest in ("sha1", "sha224", "sha256", "sha384", "sha512"):
    row(f"werkzeug-{digest}", generate_password_hash(SECRET, f"pbkdf2:{digest}:2000"))

row("php-bcrypt", php("PASSWORD_BCRYPT, ['cost' => 5]"))
row("php-bcrypt-long", php("PASSWORD_BCRYPT, ['cost' => 5]", LONG), LONG)
row("php-bcrypt-slowest", php("PASSWORD_BCRYPT, ['cost' => 15]"))
row("php-argon2i", php("PASSWORD_ARGON2I, ['memory_cost' => 1024]"))
row("php-argon2id", php("PASSWORD_ARGON2ID, ['memory_cost' => 1024]"))
row("ruby-bcrypt", run("ruby", "-rbcrypt", "-e", "print BCrypt::Password.create(ARGV[0], cost: 11)", SECRET))
row("argon2-live", argon2.PasswordHasher(2, 19456, 1, hash_len=32, salt_len=16).hash(SECRET))

# These are laid out here, around the primitive's own library.
salt = os.urandom(16)
key = hashlib.scrypt(RAW, salt=salt.hex().encode(), n=1024, r=8, p=2)
row("django-scrypt", f"scrypt$1024${salt.hex()}$8$2${b64(key)}")
row("werkzeug-scrypt", f"scrypt:1024:8:2${salt.hex()}${key.hex()}")
row("aspnet-v2", b64(b"\0" + salt + hashlib.pbkdf2_hmac("sha1", RAW, salt, 1000, 32)))
for prf, digest in enumerate(("sha1", "sha256", "sha512")):
    key = hashlib.pbkdf2_hmac(digest, RAW, salt, 2000, 32)
    row(f"aspnet-v3-{digest}", b64(struct.pack(">BIII", 1, prf, 2000, 16) + salt + key))
row("spring-bcrypt", "{bcrypt}" + bcrypt.hashpw(RAW, bcrypt.gensalt(5, b"2a")).decode())
for name in ("argon2", "argon2@SpringSecurity_v5_8"):
    row(f"spring-{name}", "{" + name + "}" + argon2.PasswordHasher(2, 1024, 1).hash(SECRET))

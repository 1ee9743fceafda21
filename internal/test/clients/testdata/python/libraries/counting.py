"""Counts comparisons where they happen, below anything that the package wraps."""

from django.contrib.auth.hashers import PBKDF2PasswordHasher

stored_hashes = set()
compared = {"passwords": [], "codes": []}


class Hasher(PBKDF2PasswordHasher):
    iterations = 10

    def verify(self, password, encoded):
        if encoded in stored_hashes:
            compared["passwords"].append(encoded)
        return super().verify(password, encoded)


def count_codes(owner, name):
    stock = getattr(owner, name)

    def counted(*args, **kwargs):
        compared["codes"].append(name)
        return stock(*args, **kwargs)

    setattr(owner, name, counted)

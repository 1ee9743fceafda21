from django.contrib.auth.hashers import PBKDF2PasswordHasher

compared = []


class CountingHasher(PBKDF2PasswordHasher):
    iterations = 2000

    def verify(self, password, encoded):
        compared.append(encoded)
        return super().verify(password, encoded)

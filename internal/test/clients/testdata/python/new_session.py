"""Signs in, and prints the session's key."""

from django.contrib.auth.models import User
from django.test import Client

if not User.objects.filter(username="veteran").exists():
    User.objects.create_user("veteran", password="an old passphrase")
client = Client()
assert client.login(username="veteran", password="an old passphrase")
print("session=" + client.session.session_key)

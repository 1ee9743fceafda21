"""Ada has only a password. Grace has a second factor too."""

import base64
from types import SimpleNamespace

import counting

RIGHT = "correct horse battery staple"
# With a fixed secret and a stopped clock, no wrong code is right by chance and no right one expires.
SECRET, CLOCK = b"twenty bytes exactly", SimpleNamespace(time=lambda: 1_700_000_000)
codes = {}  # What makes each kind of right code for Grace.


def create(libraries):
    from django.contrib.auth.models import User

    ada, grace = (User.objects.create_superuser(name, f"{name}@example.com", RIGHT) for name in ("ada", "grace"))
    counting.stored_hashes.update([ada.password, grace.password])
    if "allauth" in libraries:
        for user in (ada, grace):
            user.emailaddress_set.create(email=user.email, verified=True, primary=True)
    if "allauth.mfa" in libraries:
        enrol_in_allauth(grace)
    if "django_otp" in libraries:
        enrol_in_otp(grace)


def enrol_in_allauth(user):
    from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
    from allauth.mfa.totp.internal import auth

    secret, auth.time = base64.b32encode(SECRET).decode(), CLOCK
    recovery = RecoveryCodes.activate(user).get_unused_codes()
    auth.TOTP.activate(user, secret)
    counting.count_codes(auth, "validate_totp_code")
    codes["totp"] = lambda: auth.format_hotp_value(auth.hotp_value(secret, CLOCK.time() // 30))
    codes["recovery"] = recovery.pop


def enrol_in_otp(user):
    from django_otp import oath
    from django_otp.plugins.otp_totp import models

    models.time = CLOCK
    user.totpdevice_set.create(key=SECRET.hex())
    recovery = user.staticdevice_set.create()
    counting.count_codes(oath.TOTP, "verify")
    codes["totp"] = lambda: f"{oath.hotp(SECRET, CLOCK.time() // 30):06}"
    codes["recovery"] = lambda: recovery.token_set.create(token="abcd2345").token

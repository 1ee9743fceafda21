"""Ada has only a password. Grace has a second factor too."""

import time

import counting

RIGHT = "correct horse battery staple"
codes = {}  # What makes each kind of right code for Grace.


def create(libraries):
    from django.contrib.auth.models import User

    ada, grace = (User.objects.create_user(name, f"{name}@example.com", RIGHT) for name in ("ada", "grace"))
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

    secret = auth.generate_totp_secret()
    recovery = RecoveryCodes.activate(user).get_unused_codes()
    auth.TOTP.activate(user, secret)
    counting.count_codes(auth, "validate_totp_code")
    codes["totp"] = lambda: auth.format_hotp_value(auth.hotp_value(secret, int(time.time()) // 30))
    codes["recovery"] = recovery.pop


def enrol_in_otp(user):
    from django_otp import oath

    device, recovery = user.totpdevice_set.create(), user.staticdevice_set.create()
    counting.count_codes(oath.TOTP, "verify")
    codes["totp"] = lambda: f"{oath.totp(device.bin_key):06}"
    codes["recovery"] = lambda: recovery.token_set.create(token="abcd2345").token

"""Django's users, and the keys under which the gate counts them."""

from django.apps import apps
from django.contrib.auth import get_user_model
from django.contrib.auth.base_user import AbstractBaseUser
from django.db import router
from django.http import HttpRequest

from ..text import fold
from . import conf
from .state import plain_request

LONGEST_KEY = 320  # The gate refuses a longer login.


def key_of(user: AbstractBaseUser) -> str:
    """The key comes from the stored row, so every spelling that finds the account lands on one budget.

    Other apps count under an email too, so only its owner may have it as a key.
    """
    if not isinstance(user, get_user_model()):
        return f"{user._meta.concrete_model._meta.label_lower}:{user.pk}"
    if conf.keys_on_email():
        name, field = _email_of(user), user.get_email_field_name()
        is_usable = "@" in name
    else:
        name, field = str(user.get_username()), user.USERNAME_FIELD
        is_usable = name != ""
    if not is_usable or name.startswith(("user:", "typed:")) or not _has_no_namesake(user, field):
        return f"user:{user.pk}"
    if "@" not in name or ((not _gate_decides() or may_keep_username(user)) and _owns(user, name)):
        return name
    return _unverified_key(user, name)


def _unverified_key(user: AbstractBaseUser, email: str) -> str:
    """The number alone would be shared with an account of every other Django app."""
    return f"user:{user.pk}:{email}"[:LONGEST_KEY]


def key_of_unknown(login: str) -> str:
    """Return the key of a login that names no account. It costs the gate's query that an account's key does."""
    key = fold(login)
    return conf.gate().key_for_email(key, "django:") if "@" in key and _gate_decides() else key


def _gate_decides() -> bool:
    """True if only the gate can say whether a username that is an email may be a key."""
    return not conf.keys_on_email() and not records_verification()


def records_verification() -> bool:
    return bool(conf.email_verified() or apps.is_installed("allauth.account"))


def may_keep_username(user: AbstractBaseUser, just_chosen: bool = False) -> bool:
    """Ask the gate whether an unverified email may be this account's key. It remembers those that may not."""
    email = str(user.get_username())
    return conf.gate().key_for_email(email, _unverified_key(user, email), just_chosen) == email


def _email_of(user: AbstractBaseUser) -> str:
    """A model with no email field has an email only as its username."""
    return str(getattr(user, user.get_email_field_name(), user.get_username()) or "")


def mailbox(user: AbstractBaseUser) -> str | None:
    email = _email_of(user)
    return email if "@" in email else None


def has_own_key(user: AbstractBaseUser) -> bool:
    """False if the key is an email and the app cannot say that it is verified. It may be another app's user's."""
    key = key_of(user)
    return "@" not in key or key.startswith("user:") or records_verification()


def _has_no_namesake(user: AbstractBaseUser, field: str) -> bool:
    """Two users may have one email or username. Under a shared key, either could clear the other's failures."""
    if not hasattr(user, field):
        field = user.USERNAME_FIELD  # A model with no email field has an email only as its username.
    namesakes = get_user_model()._base_manager.filter(**{field: getattr(user, field)}).exclude(pk=user.pk)
    return bool(user._meta.get_field(field).unique or not namesakes.exists())


def _owns(user: AbstractBaseUser, email: str) -> bool:
    if verified := conf.email_verified():
        # The hook speaks for the account's own email, and a username may be shaped like someone else's.
        return _email_of(user).lower() in ("", email.lower()) and bool(verified(user))
    if apps.is_installed("allauth.account"):
        return bool(user.emailaddress_set.filter(email__iexact=email, verified=True).exists())
    return email.lower() == _email_of(user).lower()  # Django itself keeps no record of verification.


def find(login: str) -> AbstractBaseUser | None:
    """Read where writes go, since a replica may still hold a hash that has been reset."""
    model = get_user_model()
    try:
        return model._default_manager.db_manager(router.db_for_write(model)).get_by_natural_key(login)
    except (model.DoesNotExist, model.MultipleObjectsReturned):
        return None  # Only a backend of the app's own can tell namesakes apart.


def find_loosely(login: str) -> AbstractBaseUser | None:
    """Return the one account that a backend could mean: by its username or its email, in any case."""
    if user := find(login):
        return user
    model = get_user_model()
    for field in (model.USERNAME_FIELD, model.get_email_field_name()):
        if hasattr(model, field):
            matches = model._default_manager.filter(**{f"{field}__iexact": login.strip()})[:2]
            if len(matches) == 1:
                return matches[0]
    return None


def read_again(user: AbstractBaseUser) -> AbstractBaseUser | None:
    model = user._meta.model
    return model._base_manager.using(router.db_for_write(model, instance=user)).filter(pk=user.pk).first()


def is_signed_in(request: HttpRequest | None, user: AbstractBaseUser | None) -> bool:
    return bool(getattr(plain_request(request), "user", None) == user and user is not None)

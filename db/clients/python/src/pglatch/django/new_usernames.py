"""Tells the gate when a request gives an account an unverified email as its username. It may be someone else's."""

from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models.signals import post_save, pre_save

from .. import LatchError
from . import accounts, conf
from .attempts import current_attempt
from .state import current_request


def install() -> None:
    pre_save.connect(_before_save)  # For every sender, since a proxy model is its own.
    post_save.connect(_after_save)


def _before_save(instance: Any, update_fields: Any, **_: Any) -> None:
    if not _is_typed_email(instance) or instance._state.adding:
        return
    if update_fields is None or instance.USERNAME_FIELD in update_fields:
        stored = accounts.read_again(instance)
        if stored is None or stored.get_username() != instance.get_username():
            accounts.may_keep_username(instance, just_chosen=True)


def _after_save(instance: Any, created: bool, **_: Any) -> None:
    if created and _is_typed_email(instance):  # A new account has had no primary key until now.
        try:
            accounts.may_keep_username(instance, just_chosen=True)
        except LatchError:
            # Outside a transaction the row is committed already, and it would keep the email as its key for good.
            type(instance)._base_manager.using(instance._state.db).filter(pk=instance.pk).delete()
            raise


def _is_typed_email(instance: Any) -> bool:
    """A command is run by an operator, and a backend copies its accounts from a directory, so neither counts."""
    if not isinstance(instance, AbstractBaseUser) or not conf.enabled():
        return False
    is_typed = current_request.get() is not None and current_attempt.get() is None
    return is_typed and not accounts.records_verification() and "@" in str(instance.get_username())

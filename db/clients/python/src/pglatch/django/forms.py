"""Adds the gate's words, and the offer of a code, to the error that any form shows after a refusal."""

from typing import Any

from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.utils.html import format_html
from django.utils.translation import gettext as _

from .patching import Function, wrap
from .state import current_request, state_of


def install() -> None:
    wrap(BaseForm, "add_error", _add_error)


def _add_error(stock: Function, form: BaseForm, field: str | None, error: Any) -> Any:
    """The form's own sentence comes first, since it knows whether it asked for a username, an email or neither."""
    request = current_request.get()
    state = state_of(request) if request else None
    if state and state.untold and state.verdict is not None and hasattr(error, "message"):
        # The admin turns down the right password of someone who is not staff, which must look like a wrong one.
        turned_down = error.code == "invalid_login"
        if turned_down and state.verdict.allowed:
            state.visit.cookie.changed = False
        if turned_down or not state.verdict.allowed:
            state.untold = False
            words = state.message if state.verdict.needs_pass else state.message_opening_with(error.messages[0])
            if state.offers_code and state.wants_page:
                words = format_html('{} <a href="{}">{}</a>', words, state.code_url, _("Mail me a code"))
            error = ValidationError(words, code=error.code)
    return stock(form, field, error)

"""Renders the page and the mails with the app's templates, or else with the package's."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from django.http import HttpRequest
from django.template import Context, Engine, TemplateDoesNotExist, loader


def render(name: str, context: Mapping[str, object], request: HttpRequest | None = None) -> str:
    try:
        template = loader.get_template(name)
    except TemplateDoesNotExist:  # The app has no template engine, or one that does not look in apps.
        return str(_own_engine().get_template(name).render(Context(context)))
    return str(template.render(context, request))


@cache
def _own_engine() -> Engine:
    return Engine(dirs=[Path(__file__).with_name("templates")], libraries={"i18n": "django.templatetags.i18n"})

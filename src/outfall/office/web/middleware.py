"""What is true of every response, and what every page is told."""

import secrets
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from outfall import __version__
from outfall.core.errors import InputError
from outfall.core.text import refuse_unstorable
from outfall.office.municipality.models import municipality
from outfall.office.web.errors import notice, refused

_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self' blob:; script-src 'self'; "
    "connect-src 'self'; worker-src 'self'; manifest-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
Handler = Callable[[HttpRequest], HttpResponse]


class OfficeMiddleware:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if "\0" in request.COOKIES.get(settings.SESSION_COOKIE_NAME, ""):
            request.session = SessionStore()
        with timezone.override(municipality().zone):
            response = self.get_response(request)
        response.setdefault("Content-Security-Policy", _POLICY)
        response.setdefault("Cache-Control", "no-store")  # a shared computer keeps no record
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        try:
            refuse_unstorable(request.path + unquote(request.META.get("QUERY_STRING", "")), "The address")
        except InputError as error:
            return refused(request, "This address cannot be used", str(error), 400)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """A page that needs a value which the pack lacks says which."""
        if isinstance(error, InputError):
            return notice(request, "This page cannot be shown", str(error), 409)
        return None


def page_context(request: HttpRequest) -> dict[str, Any]:
    office = municipality()
    return {
        "office": office,
        "today": office.today(),
        "demo": settings.DEMO,
        "outfall_version": __version__,
        "once": secrets.token_hex(16),
    }

"""What is true of every response, and what every page is told."""

import secrets
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from outfall import __version__
from outfall.core.errors import InputError
from outfall.office.municipality.models import municipality
from outfall.office.web.errors import notice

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
        with timezone.override(municipality().zone):
            response = self.get_response(request)
        response.setdefault("Content-Security-Policy", _POLICY)
        response.setdefault("Cache-Control", "no-store")  # a shared computer keeps no record
        return response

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

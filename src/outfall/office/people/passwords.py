"""What a password may not be, and the asking for it again before a change to how someone signs in."""

import re

from django import forms
from django.contrib.auth import authenticate
from django.http import HttpRequest

from outfall.office.municipality.models import municipality
from outfall.office.people.models import ROLES, User

_WORDS = ("outfall", "stormwater", "password", "village", "public", "works", "permit", "admin", *ROLES)
_FEWEST_OTHER_LETTERS = 6


class NotFromHere:
    """Refuses a password that is little more than words from the office's own pages."""

    def validate(self, password: str, user: User | None = None) -> None:
        words = {*_WORDS, *re.findall(r"[a-z]{4,}", municipality().name.lower())}
        rest, found = re.subn("|".join(sorted(words, key=len, reverse=True)), "", password.lower())
        if found and sum(map(str.isalpha, rest)) < _FEWEST_OTHER_LETTERS:
            raise forms.ValidationError("Someone could guess that from this office's name or work.")

    def get_help_text(self) -> str:
        return "Avoid the office's name, and the words for its work."


def present_password(request: HttpRequest, user: User, name: str = "password") -> dict[str, forms.Field]:
    """A wrong one counts toward the lock, as at signing in. The demo's people have none to ask for."""

    def check(password: str) -> None:
        if authenticate(request, username=user.email, password=password) is None:
            raise forms.ValidationError("The present password is wrong.")

    widget = forms.PasswordInput({"autocomplete": "current-password"})
    field = forms.CharField(label="Present password", strip=False, widget=widget, validators=[check])
    return {name: field} if user.has_usable_password() else {}

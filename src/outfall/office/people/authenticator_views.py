"""Setting up an authenticator app, and asking for its code."""

import secrets

import segno
from axes.handlers.proxy import AxesProxyHandler
from django import forms
from django.conf import settings
from django.contrib.auth.signals import user_login_failed
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString

from outfall.office.municipality.models import municipality
from outfall.office.people import authenticator
from outfall.office.people.accounts import by_way_of, onward
from outfall.office.people.models import STAFF, User
from outfall.office.people.passwords import present_password
from outfall.office.people.sessions import end_sessions
from outfall.office.web.access import Request, allow
from outfall.office.web.forms import form_page, posted, refusal

_TYPED = {"autocomplete": "one-time-code", "spellcheck": "false", "autocapitalize": "off"}


def code_field(request: HttpRequest, user: User, label: str) -> forms.CharField:
    """Uses up a right code. A wrong one counts toward the account's lock, as a wrong password does."""

    def check(code: str) -> None:
        who = {"username": user.email}
        if not (AxesProxyHandler.is_allowed(request, who) and authenticator.use_code(user, code)):
            user_login_failed.send(sender=__name__, request=request, credentials=who)
            raise forms.ValidationError("That code is wrong, or has been used. Try the app's next one.")

    hint = "The 6 digits that the app shows now, or one of your recovery codes."
    return forms.CharField(label=label, help_text=hint, widget=forms.TextInput(_TYPED), validators=[check])


@allow(*STAFF, first_step=True)
def set_up(request: Request) -> HttpResponse:
    user, salt = request.user, request.session.setdefault("authenticator_salt", secrets.token_hex(16))
    form, replacing = forms.Form(**posted(request)), user.has_authenticator
    form.fields["code"] = forms.CharField(
        label="The 6 digits that the app now shows",
        max_length=20,
        widget=forms.TextInput(_TYPED | {"inputmode": "numeric", "class": "short"}),
    )
    if replacing:
        form.fields["present"] = code_field(request, user, "A code from the app that it replaces")
    form.fields |= present_password(request, user)

    def save() -> str:
        if (step := authenticator.step_of(salt, form.cleaned_data["code"])) is None:
            raise refusal(
                "The 6 digits are wrong. Check that the phone's clock is right, and try the next ones."
            )
        authenticator.set_up(user, salt, step, seed := secrets.token_hex(16))
        end_sessions(user, but=request.session.session_key)
        del request.session["authenticator_salt"]
        request.session["recovery_seed"] = seed
        return by_way_of(request, "recovery-codes")

    app = authenticator.app(salt)
    picture = segno.make(
        app.provisioning_uri(user.email, issuer_name=municipality().name.replace(":", " ")[:40])
    )
    return form_page(
        request,
        form,
        save,
        title="Move to another authenticator app" if replacing else "Set up an authenticator app",
        button="Use this app",
        done="",
        template="people/authenticator.html",
        required=settings.AUTHENTICATOR_REQUIRED and not replacing,
        picture=SafeString(picture.svg_inline(scale=4, light="#fff")),
        key=authenticator.in_fours(app.secret),
    )


@allow(*STAFF)
def recovery_codes(request: Request) -> HttpResponse:
    """Shown until their owner says that they are kept."""
    if request.method == "POST" or "recovery_seed" not in request.session:
        request.session.pop("recovery_seed", None)
        return redirect(onward(request))
    codes = map(authenticator.in_fours, authenticator.recovery_codes(request.session["recovery_seed"]))
    return render(
        request, "people/recovery_codes.html", {"title": "Keep your recovery codes", "codes": codes}
    )

"""The library of standard comments."""

from django import forms
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse

from outfall.office.base.people.roles import REVIEWERS
from outfall.office.base.records.audit import record
from outfall.office.base.web.access import Request, allow
from outfall.office.base.web.forms import form_page, long_text, posted
from outfall.office.base.web.lists import Column, Listed, text
from outfall.office.cases.desk.models import StandardComment


def _page(request: Request, comment: StandardComment, title: str) -> HttpResponseBase:
    form = forms.Form(**posted(request), initial=vars(comment))
    form.fields["text"] = long_text("Comment")
    form.fields["citation"] = forms.CharField(label="The section that it rests on", max_length=500)
    if comment.pk:
        form.fields["retired"] = forms.BooleanField(label="Stop offering it", required=False)

    def save() -> str:
        vars(comment).update(form.cleaned_data)
        record(request.user, "Saved a standard comment", comment)
        return reverse("standard-comments")

    columns = (text("Comment", "text"), text("Rests on", "citation"), Column("No longer offered", "retired"))
    listed = Listed(
        request, "Standard comments", StandardComment.objects.order_by("retired", "citation", "pk"), columns
    )
    return listed.download() or form_page(
        request,
        form,
        save,
        title=title,
        done="The comment is in the library.",
        guarding=comment if comment.pk else None,
        template="desk/comments.html",
        editing=bool(comment.pk),
        **listed.context,
    )


@allow(*REVIEWERS)
def library(request: Request) -> HttpResponseBase:
    return _page(request, StandardComment(), "Standard comments")


@allow(*REVIEWERS)
def edit(request: Request, comment_id: int) -> HttpResponseBase:
    return _page(request, get_object_or_404(StandardComment, pk=comment_id), "Change a standard comment")

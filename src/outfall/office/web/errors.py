from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render


def notice(request: HttpRequest, title: str, text: str, status: int = 200) -> HttpResponse:
    return render(request, "notice.html", {"title": title, "text": text}, status=status)


def refused(request: HttpRequest, title: str, text: str, status: int) -> HttpResponse:
    """As a page, or to a program in the API's own shape."""
    if request.path.startswith("/api/"):
        return JsonResponse({"errors": [{"where": "", "problem": text, "mend": ""}]}, status=status)
    return notice(request, title, text, status)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return notice(
        request, "You cannot do this", "Your roles do not allow it. An administrator can change them.", 403
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return notice(request, "Page not found", "Check the address, or ask to be invited to the project.", 404)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return notice(
        request,
        "This form has expired",
        "Nothing was saved. Go back, reload the page and send it again.",
        403,
    )

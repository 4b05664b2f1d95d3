"""Sets the trail cookie, at a fifth of the cost of `HttpResponse.set_cookie`."""

from http.cookies import Morsel
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from recommender_app.conf import cached_per_settings
from recommender_app.engine.model import SESSION_GAP
from recommender_app.tracking.trail import COOKIE


def set_cookie(request: HttpRequest, response: HttpResponseBase, token: str | None, path: str) -> None:
    """An empty token deletes the cookie, and None leaves it alone."""
    if token is not None:
        blank = _blank(
            path, settings.SESSION_COOKIE_SECURE or request.is_secure(), SESSION_GAP if token else 0
        )
        cookie: Any = Morsel.__new__(Morsel)
        dict.update(cookie, blank)
        cookie.set(COOKIE, token, token)  # a token needs no quoting
        response.cookies[COOKIE] = cookie


@cached_per_settings(16)
def _blank(path: str, is_secure: bool, seconds: int) -> dict[str, Any]:
    return {
        **Morsel(),
        "path": path,
        "secure": is_secure,
        "max-age": seconds,
        "httponly": True,
        "samesite": "Lax",
    }

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from recommender_app.engine.model import SESSION_GAP

COOKIE = "kijkook"


def set_trail_cookie(request: HttpRequest, response: HttpResponseBase, token: str | None, path: str) -> None:
    """An empty token deletes the cookie, and None leaves it alone."""
    if token is not None:
        response.set_cookie(
            COOKIE,
            token,
            max_age=SESSION_GAP if token else 0,
            path=path,
            secure=settings.SESSION_COOKIE_SECURE or request.is_secure(),
            httponly=True,
            samesite="Lax",
        )

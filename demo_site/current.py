"""The site that this process serves."""

from functools import cache
from typing import Any

from django.http import HttpRequest

from demo_site.dutch import load_dutch_site
from demo_site.environment import FOLDER
from demo_site.folder import load_folder
from demo_site.pages import Site


@cache
def current_site() -> Site:
    return load_folder(FOLDER) if FOLDER else load_dutch_site()


def layout_context(request: HttpRequest) -> dict[str, Any]:
    # Not called "site": Django's login view puts its own under that name.
    return {"demo": current_site(), "is_folder": bool(FOLDER)}

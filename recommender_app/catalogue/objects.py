"""Wherever a site gives us an address, an object that has one will do."""

from typing import Any

from django.db.models import Model

from recommender_app.catalogue.addresses import sites

Addressable = Any  # an address, an object with `get_absolute_url()`, or a Wagtail page


def url_of(given: Addressable) -> str:
    """Empty for a Wagtail page that lies on no site."""
    if isinstance(given, str):
        return given
    if hasattr(given, "get_url_parts"):
        # A path, if Wagtail has one site only: the host name of that is often left at "localhost".
        return (given.get_url() if len(sites()) == 1 else given.get_full_url()) or ""
    if hasattr(given, "get_absolute_url"):
        return str(given.get_absolute_url())
    if isinstance(given, Model):
        raise TypeError(f"A {type(given).__name__} has no get_absolute_url(). Give its address instead.")
    return str(given)  # such as what `reverse_lazy` gives

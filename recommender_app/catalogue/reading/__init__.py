"""Reads one fetched HTML page, without knowing the rest of its site."""

from recommender_app.catalogue.reading.document import (
    ROBOT_NAME,
    Document,
    Reading,
    is_listing,
    read,
    resolve,
    says_noindex,
)

__all__ = ["ROBOT_NAME", "Document", "Reading", "is_listing", "read", "resolve", "says_noindex"]

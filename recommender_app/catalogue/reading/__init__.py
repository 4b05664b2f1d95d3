"""Reads one fetched HTML page, without knowing the rest of its site."""

from recommender_app.catalogue.reading.clues import Reading
from recommender_app.catalogue.reading.document import Document, read
from recommender_app.catalogue.reading.head import ROBOT_NAME, says_noindex
from recommender_app.catalogue.reading.links import is_listing, resolve

__all__ = ["ROBOT_NAME", "Document", "Reading", "is_listing", "read", "resolve", "says_noindex"]

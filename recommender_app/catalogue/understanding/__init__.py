"""Understands a page in the light of its whole site: what many pages share is template, not content."""

from recommender_app.catalogue.understanding.template import SiteTemplate, unread_keys

__all__ = ["SiteTemplate", "unread_keys"]

from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from recommender_app.engine.cards import Card


class Status(models.TextChoices):
    PUBLIC = "public", _("public")
    REDIRECT = "redirect", _("redirects to another page")
    DUPLICATE = "duplicate", _("a copy of another page")
    NOT_FOUND = "not-found", _("not found")
    PRIVATE = "private", _("asks for a login")
    REFUSED = "refused", _("refused by the site")
    FAILING = "failing", _("has given no answer for days")
    NOINDEX = "noindex", _("marked noindex")
    ROBOTS = "robots", _("disallowed by robots.txt")
    EXCLUDED = "excluded", _("matches the EXCLUDE setting")
    NOT_HTML = "not-html", _("not an HTML page")
    LEADS_AWAY = "leads-away", _("redirects to no public page")
    UNLINKED = "unlinked", _("no longer linked or in the sitemap")
    LISTING = "listing", _("a further page of a list, read only for its links")
    UNSEEN = "unseen", _("not crawled yet")


class Unfit(models.TextChoices):
    """Why a public page is not fit to be a tip."""

    FORM = "form", _("a form")
    BASKET = "basket", _("a basket or checkout")
    SEARCH = "search", _("a search page")
    LIST = "list", _("a list by tag, author or date, or a further page of a list")
    INDEX = "index", _("a generated index")
    SOURCE = "source", _("a source listing")
    ATTACHMENT = "attachment", _("a page that only shows an uploaded file")
    LEGAL = "legal", _("a privacy statement, terms or the like")
    MISSING = "missing", _("a “not found” page")
    SITE_SAYS = "site-says", _("marked as no tip by the site")


CARD_FIELDS = ("path", "own_title", "title", "summary", "image", "date", "section", "extra")


def card_of(page: Any) -> Card:
    """Of a page, or of a row with its `CARD_FIELDS`."""
    title = page.own_title or page.title
    return Card(page.path, title, page.summary, page.image, page.date, page.section, page.extra)


def is_fit(unfit: str, may_be_tip: bool | None) -> bool:
    return not unfit if may_be_tip is None else may_be_tip


class Page(models.Model):
    """An address that is or was a public page, or an alias of one. Only a public page has content."""

    site = models.CharField(_("site"), max_length=255, blank=True)
    # A hash of the path: short enough to index, and case-sensitive on every database.
    key = models.BigIntegerField()
    # Empty for an address that never was a public page.
    path = models.TextField(_("address"), blank=True)
    status = models.CharField(
        _("status"), max_length=16, choices=Status, default=Status.PUBLIC, db_index=True
    )
    alias_of = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="aliases", verbose_name=_("alias of")
    )
    alias_for_now = models.BooleanField(default=False)  # the redirect is a temporary one
    withdrawn = models.BooleanField(
        _("blocked"), default=False, db_index=True, help_text=_("A blocked page is never a tip.")
    )
    imported = models.BooleanField(_("from a pages file"), default=False)
    title = models.CharField(_("title"), max_length=300, blank=True)
    # An editor's choice. The crawl never writes it.
    own_title = models.CharField(
        _("title in boxes"), max_length=300, blank=True, default="", db_default="", db_index=True
    )
    text = models.TextField(_("text"), blank=True)
    language = models.CharField(_("language"), max_length=35, blank=True, db_index=True)
    section = models.CharField(_("section"), max_length=200, blank=True, db_index=True)
    summary = models.CharField(_("summary"), max_length=500, blank=True, default="")
    image = models.TextField(_("picture"), blank=True, default="")  # a path, or an address elsewhere
    date = models.DateField(_("date"), null=True, blank=True)
    extra = models.JSONField(_("extra fields"), default=dict, blank=True)
    unfit = models.CharField(_("not fit to be a tip"), max_length=16, choices=Unfit, blank=True, default="")
    may_be_tip = models.BooleanField(  # an editor's choice, which overrules `unfit`
        _("may be a tip"), null=True, blank=True, db_index=True
    )
    # The keys of the targets, not their paths: a public page may well link to a private one.
    links = models.BinaryField(default=b"")
    menu_links = models.BinaryField(default=b"")
    # What the crawl read, before the site's template was taken out. Empty for a page that was handed in.
    reading = models.BinaryField(default=b"")
    etag = models.CharField(max_length=200, blank=True)
    last_modified = models.CharField(max_length=200, blank=True)
    # State.version when the status or the card last changed, so that workers can read what their model lacks.
    version = models.BigIntegerField(default=0, db_index=True)

    class Meta:
        verbose_name = _("page")
        verbose_name_plural = _("pages")
        constraints = [models.UniqueConstraint(fields=["site", "key"], name="recommender_page_address")]

    def __str__(self) -> str:
        return f"{self.name} ({self.path})" if self.title else self.path

    @property
    def name(self) -> str:
        """What boxes call it. A page that is not public has only its address."""
        return (self.own_title or self.title) if self.title else self.path

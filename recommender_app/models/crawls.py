from django.db import models
from django.utils.translation import gettext_lazy as _

from recommender_app.models.pages import Status


class Fetch(models.Model):
    """What the crawl last found at an address. It holds only hashes, since the address may be private."""

    site = models.CharField(max_length=255)
    key = models.BigIntegerField()  # as Page.key
    status = models.CharField(max_length=16, choices=Status, blank=True)  # empty if it never answered
    time = models.FloatField()
    failing_since = models.FloatField(null=True)
    lastmod = models.BigIntegerField(null=True)  # of what the sitemap said; null if it was not listed
    title = models.BigIntegerField(default=0)
    fingerprint = models.BigIntegerField(default=0)
    text_length = models.IntegerField(default=0)
    leads = models.BinaryField(default=b"")  # the keys of the addresses that the crawl went on to

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["site", "key"], name="recommender_fetch_address")]

    def __str__(self) -> str:
        return f"{self.site} {self.key}"


class Harm(models.TextChoices):
    """What became of pages. The first ones are named after their `Status`."""

    PRIVATE = "private", _("They refuse the crawl or ask for a login.")
    NOINDEX = "noindex", _("They are marked noindex.")
    ROBOTS = "robots", _("They are disallowed by robots.txt.")
    NOT_FOUND = "not-found", _("They are not found.")
    REFUSED = "refused", _("They refuse the crawl.")
    FAILING = "failing", _("They have given no answer for days.")
    NOT_HTML = "not-html", _("They are no longer web pages.")
    LEADS_AWAY = "leads-away", _("They redirect to no public page.")
    UNLINKED = "unlinked", _("They are no longer linked or in the sitemap.")
    HTTPS = "https", _("They redirect to HTTPS.")
    DIVERTED = "diverted", _("They redirect to another page for now.")
    MERGED = "merged", _("They lead to the same page as others.")
    REPLACED = "replaced", _("They all show the same notice, or have lost their text.")


class Hold(models.Model):
    """A site whose latest crawl changed so much that it was not applied."""

    site = models.CharField(max_length=255, unique=True)
    harm = models.CharField(max_length=16, choices=Harm)  # the commonest
    is_passing = models.BooleanField()  # whether the site answered otherwise when it was asked again
    pages = models.IntegerField()
    out_of = models.IntegerField()
    example = models.TextField()  # the path of a page of the catalogue
    target = models.TextField(blank=True)  # the public page that it leads to
    since = models.DateTimeField()  # the first of the crawls in a row that found this
    last_crawl = models.FloatField(default=0)  # the time of the last of them
    is_accepted = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.site

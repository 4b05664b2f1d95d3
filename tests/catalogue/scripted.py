"""Answers for the `site` fixture, and what a crawl makes of them."""

import random

import pytest
from django.core.management import CommandError
from django.db.models import F

from recommender_app import recommend
from recommender_app.catalogue.addresses import parse
from recommender_app.models import Fetch, Page, Status
from recommender_app.runtime.rechecks import fetch_now
from tests.helpers import run

HOUR = 3600


def html(title="Title", *links, head="", body="", lang="nl"):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f'<html lang="{lang}"><title>{title}</title>{head}<main>{anchors}{body}</main>'


def sitemap(*paths, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc> https://example.com{path} </loc></{kind}>" for path in paths)
    return (
        f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    )


def redirect(location, status=301):
    return status, {"Location": location}, ""


def crawl():
    run("recommender_crawl")
    return set(titles())


def tips(*urls):
    return [tip.url for tip in recommend(urls, strategy="popular")]


def titles():
    return dict(Page.objects.filter(status=Status.PUBLIC).values_list("path", "title"))


def failed_crawl():
    with pytest.raises(CommandError) as failure:
        run("recommender_crawl")
    return str(failure.value)


def check(*paths):
    fetch_now([parse(path) for path in paths])


def article(path, *links, head=""):
    """A page with a title and a text of its own."""
    chance = random.Random(path)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(chance.randint(40, 80))]
    return html(f"About {words[0]}", *links, head=head, body=f"<p>{' '.join(words)}.</p>")


def fill(site, **sections):
    """Gives the site so many articles in each section, all in the sitemap. Returns their paths."""
    paths = [f"/{name}/story-{number}/" for name, size in sections.items() for number in range(size)]
    site.update({path: article(path) for path in ["/", *paths]} | {"/sitemap.xml": sitemap(*paths)})
    return paths


def asked(site):
    """The paths that were requested since the last call."""
    paths = [path for path, _, _ in site.requests]
    site.requests.clear()
    return paths


def let_pass(seconds):
    Fetch.objects.update(time=F("time") - seconds, failing_since=F("failing_since") - seconds)

"""Finds new pages between crawls."""

import random
from collections.abc import Callable

from recommender_app.catalogue import sitemaps
from recommender_app.catalogue.addresses import Address, Site, home_of
from recommender_app.catalogue.fetching import Fetcher
from recommender_app.catalogue.reading import is_listing

MOST_NEW = 100


def new_addresses(site: Site, is_page: Callable[[Address], bool]) -> list[Address]:
    """Some of the addresses in the sitemap and on the home page that are not pages yet."""
    with Fetcher(site) as fetcher:
        fetcher.read_robots()
        found = {home_of(site), *fetcher.page(home_of(site)).follow, *sitemaps.listed(fetcher, [])}
    new = [address for address in found if not is_page(address) and not is_listing(address)]
    # At random, so that addresses which never become pages cannot crowd out the others.
    return random.sample(new, min(len(new), MOST_NEW))

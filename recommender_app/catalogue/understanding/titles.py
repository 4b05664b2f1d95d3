"""Finds a page's own name."""

from recommender_app.catalogue.reading.clues import Clues
from recommender_app.catalogue.understanding.shared import Shared
from recommender_app.catalogue.understanding.title_parts import SEPARATOR, WEAK_SEPARATOR, cuts, headings


def title_of(page: Clues, shared: Shared) -> str:
    own_headings = [
        heading
        for heading in headings(page)
        if not shared.has_trait("heading", heading) and not _is_site_name(heading, page, shared)
    ]
    own_titles = [
        _without_site_name(title, page, shared)
        for title in page.titles
        if title and not shared.has_trait("title", title) and not _is_site_name(title, page, shared)
    ]
    main_headings = {block.text for block in page.blocks if block.kind == "h1"}
    for heading in own_headings:
        if heading in main_headings and any(_is_part(heading, title) for title in own_titles):
            return heading
    # What still has bars in it was written for search engines.
    if len(main_headings) == 1 and own_titles and all("|" in title for title in own_titles):
        own_titles += main_headings.intersection(own_headings)
    # `og:title` is written to be shown on a card, so it goes before the `title`.
    names = [*reversed(own_titles), *own_headings, _without_site_name(page.titles[0], page, shared)]
    return next(filter(None, names + headings(page)), "")


def _is_part(heading: str, title: str) -> bool:
    parts = (rest for separator in (SEPARATOR, WEAK_SEPARATOR) for _, rest in cuts(title, separator))
    return heading == title or heading in SEPARATOR.split(title) or heading in parts


def _is_site_name(text: str, page: Clues, shared: Shared) -> bool:
    return text == page.site_name or shared.has_name(text)


def _without_site_name(title: str, page: Clues, shared: Shared) -> str:
    """Cuts twice, since a title may have a name at both ends."""
    for _ in range(2):
        rests = [
            rest
            for separator in (SEPARATOR, WEAK_SEPARATOR)
            for affix, rest in cuts(title, separator)
            if _is_site_name(affix, page, shared)
        ]
        title = min(rests, key=len, default=title)
    return title

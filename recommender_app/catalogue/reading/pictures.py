"""The pictures that could stand for a page."""

import re
from collections.abc import Iterable
from itertools import islice

from selectolax.lexbor import LexborNode

from recommender_app.catalogue.addresses import LONGEST_ADDRESS
from recommender_app.catalogue.reading.links import Links

MOST_PICTURES = 4
SMALLEST = 100  # pixels, either way
CARD_WIDTH = 480
PICTURE_FILE = re.compile(r"\.(avif|gif|jpe?g|png|webp)(\?|$)", re.IGNORECASE)
NO_PICTURE = r"logo|(fav)?icons?|avatars?|gravatar|badges?|emoji|spacer|sprite|spinner|loading|blank|pixel"
NO_PICTURE += r"|placeholder|no.?(image|photo|picture)|image.?not.?(found|available)"
# Such a word in a longer name, as in "logo-design-in-1960.jpg", says nothing.
NAMED_NO_PICTURE = re.compile(
    rf"/(icons?|avatars?|badges?|emoji)/|/([a-z]+[_-])?({NO_PICTURE})([_-][a-z]+)?([^a-z/][^/_-]*)?$",
    re.IGNORECASE,
)
CLASSED_NO_PICTURE = re.compile(r"(?<![a-z])(logo|icon|avatar|emoji|badge)(?![a-z])", re.IGNORECASE)
SRCSET_ENTRY = re.compile(r"(?:^|,)\s*([^\s,]\S{0,2000})\s+([0-9]{1,5})w")
PIXELS = re.compile(r"([0-9]{1,5})(?:px)?")


def pictures(declared: list[str], images: list[tuple[LexborNode, str]], links: Links) -> list[str]:
    """First what the page declares, then the images in its content, each with the link around it."""
    # An image that links to another page is that page's picture.
    own = (image.attributes for image, href in images if not href or PICTURE_FILE.search(href))
    sizes = list(islice(filter(None, (_sizes(image, links) for image in own)), MOST_PICTURES))
    card_size = {url: one[0] for one in sizes for url in one}
    urls = [card_size.get(url, url) for url in _usable(declared, links)] + [one[0] for one in sizes]
    return list(dict.fromkeys(urls))


def _sizes(image: dict[str, str | None], links: Links) -> list[str]:
    """The addresses of one image, the best for a card first. Nothing for an icon or the like."""
    offered = SRCSET_ENTRY.findall((image.get("data-srcset") or image.get("srcset") or "")[:10_000])
    widths = {url: int(width) for url, width in offered}
    is_small = _is_small(image.get("width")) or _is_small(image.get("height"))
    if is_small or CLASSED_NO_PICTURE.search(image.get("class") or ""):
        return []
    by_fit = sorted(widths, key=lambda url: (widths[url] < CARD_WIDTH, abs(widths[url] - CARD_WIDTH)))
    # Where a script loads the image, `src` is a stand-in.
    src = (
        image.get("data-src") or image.get("data-lazy-src") or image.get("data-original") or image.get("src")
    )
    return _usable([*by_fit, src or ""], links)


def _is_small(length: str | None) -> bool:
    pixels = PIXELS.fullmatch(length or "")
    return pixels is not None and int(pixels[1]) < SMALLEST


def _usable(sources: Iterable[str], links: Links) -> list[str]:
    urls = (links.file(src) for src in sources if len(src) <= LONGEST_ADDRESS)
    return [url for url in urls if url and not NAMED_NO_PICTURE.search(url.partition("?")[0])]

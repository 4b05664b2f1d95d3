"""The pictures that could stand for a page."""

import math
import re
from collections.abc import Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

from recommender_app.catalogue.addresses import LONGEST_ADDRESS
from recommender_app.catalogue.reading.links import Links

MOST_PICTURES = 4
SMALLEST = 100  # pixels, either way
MOST_IMAGES = 100
# A card is 300 to 400 CSS pixels wide, and most screens have more pixels than that.
NARROWEST, BEST_WIDTH = 400, 600
UNKNOWN_WIDTH = 1600
PICTURE_FILE = re.compile(r"\.(avif|gif|jpe?g|png|webp)(\?|$)", re.IGNORECASE)
NO_PICTURE = r"logo|(fav)?icons?|avatars?|gravatar|badges?|emoji|spacer|sprite|spinner|loading|blank|pixel"
NO_PICTURE += r"|placeholder|no.?(image|photo|picture)|image.?not.?(found|available)"
SIGN = re.compile(
    r"/(caution|warning|note|tip|important|plus|minus|arrow|bullet|next|prev|up|down|left|right)\.(png|gif|svg)$"
)
# Such a word in a longer name, as in "logo-design-in-1960.jpg", says nothing.
NAMED_NO_PICTURE = re.compile(
    rf"/(icons?|avatars?|badges?|emoji)/|/([a-z]+[_-])?({NO_PICTURE})([_-][a-z]+)?([^a-z/][^/_-]*)?$",
    re.IGNORECASE,
)
CLASSED_NO_PICTURE = re.compile(r"(?<![a-z])(logo|icon|avatar|emoji|badge|callout)(?![a-z])", re.IGNORECASE)
SRCSET_ENTRY = re.compile(r"([^\s,]\S*+)(?:(?<!,)\s++([0-9.]{1,5})([wx]))?")
LONGEST_SRCSET = 10_000
PIXELS = re.compile(r"([1-9][0-9]{0,4})(?:px)?")

Sizes = dict[str, float]  # the addresses of one picture, each with its width or 0


def pictures(
    declared: list[list[tuple[str, str]]], images: list[tuple[LexborNode, str]], links: Links
) -> list[str]:
    """First what the page declares, each with its width, then its images, each with the link around it."""
    # An image that links to another page is that page's picture.
    own = (image for image, href in images[:MOST_IMAGES] if not href or PICTURE_FILE.search(href))
    shown = list(islice(filter(None, (_sizes(image, links) for image in own)), MOST_PICTURES))
    card_size = {url: _best(sizes) for sizes in shown for url in sizes}
    urls = [card_size.get(url, url) for source in declared for url in _by_fit(_declared(source, links))]
    return list(dict.fromkeys(urls[:MOST_PICTURES] + [_best(sizes) for sizes in shown]))


def _declared(source: list[tuple[str, str]], links: Links) -> Sizes:
    large = [(src, _pixels(width)) for src, width in source[:MOST_IMAGES] if not _is_small(width)]
    return {url: width for url, width in _resolved(large, links).items() if not _is_decoration(url)}


def _sizes(node: LexborNode, links: Links) -> Sizes:
    """Nothing for an icon or the like."""
    image = node.attributes
    is_small = _is_small(image.get("width")) or _is_small(image.get("height"))
    if is_small or CLASSED_NO_PICTURE.search(image.get("class") or ""):
        return {}
    # Where a script loads the image, `src` is a stand-in.
    src = next(filter(None, map(image.get, ("data-src", "data-lazy-src", "data-original", "src"))), "")
    width = _pixels(image.get("width"))
    offered = _offered(node, width) or _offered(_last_source(node), width)
    # `width` is how wide the image is shown. Beside a `srcset`, `src` is often the far larger original.
    sizes = _resolved([(src, 0), *offered], links)
    return sizes if sizes and not _is_decoration(_best(sizes)) else {}


def _last_source(image: LexborNode) -> LexborNode:
    """The last `source` of a `picture` has the format that most browsers can show."""
    before = image.prev
    if before is not None and before.tag == "-text":
        before = before.prev
    return before if before is not None and before.tag == "source" else image


def _offered(node: LexborNode, shown_width: int) -> list[tuple[str, float]]:
    srcset = (node.attrs.get("data-srcset") or node.attrs.get("srcset") or "")[:LONGEST_SRCSET]
    entries = [(src, number or "1", unit) for src, number, unit in SRCSET_ENTRY.findall(srcset)]
    return [
        (src.rstrip(","), float(number) * (1 if unit == "w" else shown_width or NARROWEST))
        for src, number, unit in entries
        if number.replace(".", "", 1).isdecimal() and not srcset.startswith("data:")
    ]


def _by_fit(sizes: Sizes) -> list[str]:
    def misfit(url: str) -> float:
        width = sizes[url] or UNKNOWN_WIDTH
        return abs(math.log(width / BEST_WIDTH)) * (
            3 if width < NARROWEST else 1
        )  # blurred is worse than slow

    return sorted(sizes, key=misfit)


def _best(sizes: Sizes) -> str:
    return _by_fit({url: width for url, width in sizes.items() if width} or sizes)[0]


def _pixels(length: str | None) -> int:
    pixels = PIXELS.fullmatch(length or "")
    return int(pixels[1]) if pixels else 0


def _is_small(length: str | None) -> bool:
    return length == "0" or 0 < _pixels(length) < SMALLEST


def _resolved(sources: Sequence[tuple[str, float]], links: Links) -> Sizes:
    urls = {links.file(src): width for src, width in sources if len(src) <= LONGEST_ADDRESS}
    return {url: width for url, width in urls.items() if url}


def _is_decoration(url: str) -> bool:
    path = url.partition("?")[0]
    return bool(NAMED_NO_PICTURE.search(path) or SIGN.search(path))

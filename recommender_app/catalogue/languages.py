"""Which pages are in one edition of a site, and so may be each other's tips."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

MOSTLY = 0.9
TRANSLATED_SHARE = 0.5  # of the smaller edition's pages
FEWEST_TRANSLATED = 2
TRADITIONAL_CHINESE = {"hant", "tw", "hk", "mo"}
OTHER_FOLDER_NAMES = {"gb": "uk"}


class Spoken(NamedTuple):
    language: str  # in lower case; empty if the page names none
    path: str  # from the site's root, without a slash in front
    title: str

    @property
    def folder(self) -> str:
        return self.path.partition("/")[0].lower().replace("_", "-") if "/" in self.path else ""


def editions(pages: Sequence[Spoken]) -> list[str]:
    """For each page of one site, the name of its edition."""
    by_tag, by_language = defaultdict(list), defaultdict(list)
    for page in pages:
        if page.language:
            by_tag[page.language].append(page)
    for tag in by_tag:
        by_language[written_language(tag)].append(tag)
    names: dict[str, str] = {}
    for language, tags in by_language.items():
        apart = _separate_tags({tag: by_tag[tag] for tag in tags})
        # A page that says only "en" joins the largest edition, unless "en" is an edition too.
        largest = max(tags, key=lambda tag: (tag in apart, len(by_tag[tag])))
        names |= {tag: tag if tag in apart else largest if apart else language for tag in tags}
    return _with_untagged(pages, [names.get(page.language, "") for page in pages])


def written_language(tag: str) -> str:
    """Without its region, but with a script that other readers of the language may not read."""
    language, *rest = tag.split("-")
    if language == "zh":
        return "zh-hant" if TRADITIONAL_CHINESE.intersection(rest) and "hans" not in rest else "zh"
    return f"{language}-latn" if language == "sr" and "latn" in rest else language


def _separate_tags(by_tag: dict[str, list[Spoken]]) -> set[str]:
    """The variants of one language that are editions of their own."""
    folders = {tag: _own_folder(tag, pages) for tag, pages in by_tag.items()}
    apart = set()
    for one, other in combinations(by_tag, 2):
        if folders[one] != folders[other] or _repeat_each_other(by_tag[one], by_tag[other]):
            apart |= {one, other}
    return apart


def _own_folder(tag: str, pages: list[Spoken]) -> str:
    """The folder that holds these pages, if it is named after their region, as /en-gb/ or /br/ is."""
    folder, count = Counter(page.folder for page in pages).most_common(1)[0]
    language, region = tag.partition("-")[0], tag.rpartition("-")[2]
    is_named = folder != language and folder in (tag, region, OTHER_FOLDER_NAMES.get(region))
    return folder if is_named and count >= MOSTLY * len(pages) else ""


def _repeat_each_other(these: list[Spoken], those: list[Spoken]) -> bool:
    shared = len({page.title for page in these} & {page.title for page in those})
    return shared >= max(TRANSLATED_SHARE * min(len(these), len(those)), FEWEST_TRANSLATED)


def _with_untagged(pages: Sequence[Spoken], names: list[str]) -> list[str]:
    """A page that names no language is in the commonest edition of its folder, or else of the site."""
    everywhere, by_folder = Counter(filter(None, names)), defaultdict[str, Counter[str]](Counter)
    for page, name in zip(pages, names, strict=True):
        if name:
            by_folder[page.folder][name] += 1
    commonest = {folder: counts.most_common(1)[0][0] for folder, counts in by_folder.items()}
    fallback = everywhere.most_common(1)[0][0] if everywhere else ""
    return [name or commonest.get(page.folder, fallback) for page, name in zip(pages, names, strict=True)]

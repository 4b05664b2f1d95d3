"""A search just good enough to get around the demo."""

from demo_site.pages import Page, Site


def search(site: Site, query: str, limit: int = 30) -> list[Page]:
    """The pages that hold every word, those with the words in a short title first."""
    words = query.casefold().split()
    if not words:
        return []
    found = [
        page
        for page in site.pages.values()
        if _matches(words, f"{page.title} {page.summary} {page.text}") == len(words)
    ]
    return sorted(found, key=lambda page: _rank(words, page.title))[:limit]


def _rank(words: list[str], title: str) -> tuple[int, int, int]:
    whole_words = set(words) & set(title.casefold().split())
    return -len(whole_words), -_matches(words, title), len(title)


def _matches(words: list[str], text: str) -> int:
    folded = text.casefold()
    return sum(word in folded for word in words)

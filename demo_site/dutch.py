"""The Dutch site on preventing falls, read from content/."""

import re
from typing import Any

from django.utils.html import linebreaks

from demo_site.pages import Page, Site, read_content

LINK = re.compile(r"\[([^\]]+)\]\((/[^)]*)\)")  # [label](/path/), as in Markdown
SOFT_BREAK = re.compile(r"(?<!\n)\n(?!\n)")


def load_dutch_site() -> Site:
    home = read_content("home")
    indexes = tuple(f"/{name}/" for name in home["sections"])
    pages = [_page("/", home, links=indexes)]
    for name in home["sections"]:
        pages += _section(name)
    return Site(pages, menu=indexes)


def _section(name: str) -> list[Page]:
    index = read_content(f"sections/{name}")
    articles = [
        _page(f"/{name}/{slug}/", article, section=index["title"])
        for slug, article in index["articles"].items()
    ]
    links = tuple(article.url for article in articles)
    return [_page(f"/{name}/", index, section=index["title"], links=links), *articles]


def _page(url: str, content: dict[str, Any], section: str = "", links: tuple[str, ...] = ()) -> Page:
    text = SOFT_BREAK.sub(" ", content["text"].strip())
    return Page(
        url=url,
        title=content["title"],
        language="nl",
        summary=content["summary"],
        text=LINK.sub(r"\1", text),
        html=LINK.sub(r'<a href="\2">\1</a>', linebreaks(text, autoescape=True)),
        links=links,
        section=section,
        picture=f"demo_site/pictures/{content['picture']}.svg" if "picture" in content else "",
        date=content.get("date"),
        cache_seconds=content.get("cache_seconds", 0),
    )

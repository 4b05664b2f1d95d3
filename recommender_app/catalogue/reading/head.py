"""What a page declares about itself in `meta` and `link` tags, and in the headers that stand for them."""

import re

from selectolax.lexbor import LexborHTMLParser

from recommender_app.catalogue.reading.parsing import squeeze

ROBOT_NAME = "kijkook"
NOINDEX = {"noindex", "none"}
LONGEST_VALUE = 2000
MOST_OVERRULES = 30
INSTANT_REFRESH = re.compile(r"""0+(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
CANONICAL_HEADER = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*"?canonical\b""", re.IGNORECASE)


class Head:
    def __init__(self, tree: LexborHTMLParser, headers: dict[str, str]) -> None:
        self.title = self.base = ""
        self.metas: dict[str, str] = {}  # the first of each name that says something
        self.images: list[tuple[str, str]] = []  # each `og:image` with its width
        self.canonicals: list[str] = []
        self.alternates: list[str] = []
        self.robots = robot_rules(headers.get("x-robots-tag", ""))
        for node in tree.css("title, base, meta, link"):
            if node.tag == "meta":
                self._note_meta(node.attributes)
            elif node.tag == "link":
                self._note_link(node.attributes)
            elif node.tag == "base":
                self.base = self.base or node.attrs.get("href") or ""
            else:
                self.title = self.title or squeeze(node.text())[:LONGEST_VALUE]
        self.canonicals += CANONICAL_HEADER.findall(headers.get("link", ""))
        root = tree.root.attributes if tree.root else {}
        language = root.get("lang") or root.get("xml:lang") or headers.get("content-language")
        self.language = (language or self.first("content-language", "og:locale")).partition(",")[0].strip()

    def _note_meta(self, attributes: dict[str, str | None]) -> None:
        content = squeeze(attributes.get("content"))
        for attribute in ("name", "property", "http-equiv"):
            name = (attributes.get(attribute) or "").strip().lower()
            if name in ("robots", ROBOT_NAME):
                self.robots |= robot_rules(content)
            elif name in ("og:image", "og:image:url"):
                self.images.append((content, ""))
            elif name == "og:image:width" and self.images:
                self.images[-1] = (self.images[-1][0], content)
            elif name and not self.metas.get(name):
                self.metas[name] = content[:LONGEST_VALUE]

    def _note_link(self, attributes: dict[str, str | None]) -> None:
        relations, href = (attributes.get("rel") or "").lower().split(), attributes.get("href")
        if href and "canonical" in relations:
            self.canonicals.append(href)
        if href and "alternate" in relations and attributes.get("hreflang"):
            self.alternates.append(href)

    def all(self, *names: str) -> list[str]:
        return [value for name in names if (value := self.metas.get(name))]

    def first(self, *names: str) -> str:
        return next(iter(self.all(*names)), "")

    @property
    def refresh(self) -> str:
        instant = INSTANT_REFRESH.match(self.first("refresh"))
        return instant[1] if instant else ""

    @property
    def overrules(self) -> dict[str, str]:
        prefix = f"{ROBOT_NAME}:"
        names = [name for name in self.metas if name.startswith(prefix) and name != prefix]
        return {name.removeprefix(prefix): self.metas[name] for name in names[:MOST_OVERRULES]}


def robot_rules(rules: str) -> set[str]:
    # A header's rule for one named robot counts for us too: when in doubt, a page is not public.
    rules = rules.lower().replace(": ", ":").replace("max-image-preview:none", "")
    return set(rules.replace(",", " ").replace(":", " ").replace(";", " ").split())


def says_noindex(header: str) -> bool:
    return bool(robot_rules(header) & NOINDEX)

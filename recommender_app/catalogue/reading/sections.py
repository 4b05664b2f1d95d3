"""The part of its site that a page belongs to."""

from selectolax.lexbor import LexborHTMLParser

from recommender_app.catalogue.addresses import Address, readable, sites
from recommender_app.catalogue.reading.links import Links, href_of
from recommender_app.catalogue.reading.parsing import squeeze

BREADCRUMBS = (
    "[class*=breadcrumb i], [id*=breadcrumb i], [aria-label*=breadcrumb i], [itemtype$=BreadcrumbList]"
)
MOST_CRUMBS = 10
HOME = {"", "home", "homepage", "start", "startpagina", "startseite", "accueil", "inicio", "ホーム", "首页"}


def breadcrumbs(tree: LexborHTMLParser) -> list[tuple[str, str]]:
    """The name and address of each."""
    for trail in tree.css(f":is({BREADCRUMBS}):not(html, body, main, article)")[:MOST_CRUMBS]:
        # A wrapper of the whole page may be called "has-breadcrumbs".
        if 0 < len(links := trail.css("a[href]")) <= MOST_CRUMBS and trail.css_first("h1, p + p") is None:
            crumbs = [(squeeze(link.text()), href_of(link)) for link in links]
            last = trail.css("li")[-1:]
            return crumbs + [(squeeze(item.text()), "") for item in last if item.css_first("a") is None]
    return []


def section(crumbs: list[tuple[str, str]], links: Links, linked: list[Address], language: str) -> str:
    """The first breadcrumb between the home page and this one, or else the first folder."""
    for name, href in crumbs:
        target = links.to(href) if href else None
        if (
            target
            and target != links.page
            and name.lower() not in HOME
            and steps_below_home(target, language)
        ):
            return name
    *folders, own_name = steps_below_home(links.page, language) or [""]
    if not folders and own_name and _is_front(links.page, linked):
        # It has the name that its pages give it.
        return crumbs[-1][0] if crumbs and crumbs[-1][0].lower() not in HOME else own_name
    return next((folder for folder in folders if not folder.isdecimal()), "")


def _is_front(page: Address, linked: list[Address]) -> bool:
    """/breads/ is the front of a section if it links to pages below it. Otherwise it is just a page."""
    folder = page.path.removesuffix("index.html").rstrip("/") + "/"
    return any(one.path.startswith(folder) and one.path not in (folder, page.path) for one in linked)


def steps_below_home(address: Address, language: str) -> list[str]:
    """The parts of a path below the home page of its language."""
    path = readable(address.path.partition("?")[0].removeprefix(sites()[address.site].root))
    language = language.lower().replace("_", "-")
    skipped = {"", "index.html", language, language.partition("-")[0]}
    return [step for step in path.split("/") if step.lower() not in skipped]

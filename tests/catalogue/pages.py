"""Small sites that are read and understood without a server or a database."""

from recommender_app.catalogue.addresses import parse
from recommender_app.catalogue.reading import read
from recommender_app.catalogue.understanding import SiteTemplate
from recommender_app.catalogue.understanding.shared import find_shared

SUBJECTS = ["roses", "hedges", "apples", "ponds", "lawns", "tulips", "beans", "ferns", "vines", "herbs"]


def sentence(subject):
    return f"Looking after {subject} takes a little patience and a sharp pair of shears."


def page(title="Roses", body="", head="", outside=""):
    return f"<html lang=en><title>{title}</title>{head}<body>{outside}<main>{body}</main>"


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'


def teasers(subjects=SUBJECTS):
    return "".join(f'<h2><a href="/{one}/">{one.title()}</a></h2><p>{sentence(one)}</p>' for one in subjects)


def document(html, path="/roses/", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return read(html.encode() if isinstance(html, str) else html, parse(path), headers)


def understand(pages):
    readings = {path: document(html, path).reading for path, html in pages.items()}
    template = SiteTemplate("", find_shared(reading.clues for reading in readings.values()))
    return {path: template.content(reading) for path, reading in readings.items()}


def alone(html, path="/roses/"):
    return understand({path: html})[path]


def among_others(make):
    """What is understood of the page on roses, on a site whose pages are all made by this function."""
    return understand({f"/{subject}/": make(subject) for subject in SUBJECTS})["/roses/"]

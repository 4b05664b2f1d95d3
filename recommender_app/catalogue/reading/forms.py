"""The forms in a page's content, and what each is for."""

import re

from selectolax.lexbor import LexborNode

from recommender_app.catalogue.reading.clues import Form
from recommender_app.catalogue.reading.parsing import squeeze

MOST_FORMS = MOST_FIELDS = 20
# A page with a password field and less text than this, apart from its forms, is a password prompt.
PROMPT_TEXT = 1000

TYPED_IN = {"text", "email", "tel", "url", "password", "search"}
SEARCH_FIELDS = {"q", "s", "query", "search", "keyword", "keywords", "zoek", "zoekterm"}
BUYING = re.compile(r"cart|basket|winkel(wagen|mand)|warenkorb|panier|quantity|\bqty\b", re.IGNORECASE)
COMMENTING = re.compile(r"comment|reply|respond|review|reactie|reageer|kommentar", re.IGNORECASE)


def forms(main: LexborNode) -> list[Form]:
    return [_form(form) for form in main.css("form")[:MOST_FORMS]]


def _form(form: LexborNode) -> Form:
    fields = [field.attributes for field in form.css("input, textarea")[: MOST_FIELDS * 5]]
    typed_in = [field for field in fields if (field.get("type") or "text").lower() in TYPED_IN]
    names = [(field.get("name") or "")[:50].lower() for field in typed_in[:MOST_FIELDS]]
    called = " ".join(form.attrs.get(name) or "" for name in ("id", "class", "name", "action"))
    if BUYING.search(" ".join([called, *(field.get("name") or "" for field in fields)])):
        return Form("buy", names)
    if SEARCH_FIELDS.intersection(names) or any(field.get("type") == "search" for field in typed_in):
        return Form("search", names)
    return Form("comment" if COMMENTING.search(" ".join([called, *names])) else "other", names)


def asks_password(main: LexborNode) -> bool:
    if main.css_first("input[type=password i]") is None:
        return False
    form_text = sum(len(squeeze(form.text())) for form in main.css("form"))
    return len(squeeze(main.text())) - form_text < PROMPT_TEXT

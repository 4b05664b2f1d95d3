"""Words in addresses and titles that hint at what a page is for. Add your language here."""

import re

EXTENSION = re.compile(r"(?:/index)?\.(?:html?|php|aspx?)$")


def steps(path: str) -> list[str]:
    return [step for step in EXTENSION.sub("", path.partition("?")[0]).split("/") if step]


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


BASKET = _any(
    r"((your|my|view|shopping)[ _-]?){0,2}(basket|cart)|shopping[ _-]?bag|check-?out|wish-?lists?",
    r"winkel(wagen|mand)(t?je)?|afrekenen|warenkorb|kasse|panier|carrito|carrello|koszyk|カート|购物车",
)
SEARCH = _any(
    r"(site|advanced)?[ _-]?search([ _-]?(results?|page))?",
    r"zoek(en|resultaten)?|suche|suchergebnisse|recherche|buscar|cerca|szukaj|поиск|検索(結果)?|搜索",
)
FORM = _any(
    r"add|new|edit|create|write|submit|reply|report|apply|feedback|enquiry|inquiry|(un)?subscribe|newsletter",
    r"(add|write|new)[_-](a[_-])?(review|comment)|contact([_-]?(us|form))?|sign[_-]?(up|in)|log[_-]?in|register",
    r"(\w+[_-])?password([_-]\w+)?|wachtwoord[\w-]*|aanmelden|inschrijven|inloggen|nieuwsbrief|\w*formulier",
    r"kontakt|anmelden|contacto|contatti|お問い合わせ",
)

_AND = r"[ _-](and|&|en)[ _-]"
LEGAL = _any(
    rf"(our )?(privacy|cookies?)({_AND}cookies?)?[ _-]?(policy|statement|notice|beleid|verklaring)",
    rf"(general )?terms({_AND}conditions|[ _-]of[ _-](use|service|sale))|legal[ _-]notices?",
    r"(algemene[ _-]|gebruiks|leverings)voorwaarden|impressum|datenschutzerkl(ä|ae)rung|agb",
    r"nutzungsbedingungen|allgemeine geschäftsbedingungen",
    r"mentions[ _-]l[ée]gales|politique de confidentialité",
)
# These may as well name a recipe or a chapter, so a page needs a line in which the site speaks of itself.
LEGAL_SUBJECT = _any(rf"privacy({_AND}cookies)?|cookies|terms|legal|disclaimer|voorwaarden|datenschutz")
LEGAL_LINE = _any(
    r"\b(we|our|wij|onze|wir|unsere)\b[^.]{0,200}"
    r"(personal (data|information)|consent|liab(le|ility)|uses? cookies|these terms"
    r"|persoonsgegevens|toestemming|aansprakelijk|gebruik\w* (van )?cookies|personenbezogen|haftung)"
)

# How a paragraph starts that is about the text, and not about its subject.
REMARK = _any(
    r"\W{0,2}(note|n\.?b\.?|p\.?s\.?|warning|disclaimer|disclosure|let op|opmerking|hinweis|remarque) ?:",
    r"\W{0,2}(last )?(edit(ed)?|updated?|bijgewerkt|aktualisiert|mise à jour)( ?:|\b[^.:]{0,20}\d{4})",
    r"(special|many) thanks to\b|\([^()]*\)$|\[[^][]*\]$",
)

_PAGE = "page|paged|pagina|seite|página|strona"
FURTHER_PAGE = _any(rf"[/?&]({_PAGE})[/=_:-]?\d+(/|/index\.html|\.html)?(&|$)", r"/index[_-]?\d+\.html$")
FURTHER_PAGE_TITLE = _any(rf"[,|(–—·-] ?({_PAGE}) \d+\b")  # noqa: RUF001
_GROUPS = (
    "tags?|tagged|labels?|authors?|auteurs?|autor|archives?|archief|archiv|category|categor(ie|ies|ieen)"
)
_GROUPS += "|kategorie|trefwoord(en)?|schlagwort"
LIST = _any(
    rf"/((product|blog|post|news)[_-])?({_GROUPS})(/|\.html$|$)",
    rf"[?&]({_GROUPS})=",
    r"/(19|20)\d\d(/(\d\d?|[a-z]{3})(/\d\d?)?)?(/|/index\.html)?$",
)
LIST_TITLE = _any(rf"({_GROUPS})( archives?)?:", r"(posts|articles|entries) (tagged|by|from|in)\b")

INDEX = _any(
    r"\windex$|[_-]index$|^index[_-]|site-?map|^(toc|contents|a-z|inhoud|all[_-]?\w+)$|-(members|tree)$",
)
INDEX_TITLE = _any(
    r"(\w+ ){0,2}index|index\W.*|site ?map|(\w+ )?(table of )?contents|inhoud(sopgave)?|索引|目次",
    r".*\b(class|file|member|namespace) (list|members|hierarchy)",
)
CROSS_REFERENCE = _any(r"/class-use/[^/]+\.html$|/package-use\.html$")  # Javadoc's "Uses of..."
SOURCE = _any(r"/(_modules|_sources|src|src-html)/|(_source|\.(src|py|c|h|cpp|java|rs|rb|go))\.html$")
SOURCE_TITLE = _any(r"^source code (for|of) |\bsource (file|listing)$|^broncode (van|voor) ")

_MISSING = (
    r"not found|(does not|doesn.t|no longer) exists?|(can.?t|cannot|could ?n.t|could not) be found"
    r"|niet gevonden|bestaat niet( meer)?|nicht gefunden|introuvable|non trouvée|no encontrada|non trovata"
    r"|não encontrada|не найдена|見つかりません(でした)?|未找到|不存在"
)
_THING = r"page|file|article|product|pagina|seite|página|страница|ページが|页面"
_SORRY = r"((oops|sorry|helaas|error|fout|fehler|erreur|404)\W*){0,3}"
MISSING_TITLE = _any(
    rf"{_SORRY}((the|this|that|de|deze) )?({_THING})? ?({_MISSING})\W*(404\W*)?",
    r"(error|fout)?\W*404\W*(error)?",
)
MISSING_LINE = _any(
    rf"{_SORRY}(the|this|that|de|deze|die) (requested )?({_THING})\b[^.]{{0,50}}({_MISSING})",
    rf"{_SORRY}we (can.?t|cannot|could ?n.t|could not) find (the|this|that) page",
)

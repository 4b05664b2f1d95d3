"""Says why a crawl is held back, for the job's summary and for the admin."""

from recommender_app.catalogue.addresses import readable
from recommender_app.models import Harm, Hold
from recommender_app.words import joined, label
from recommender_app.words import words as _

LIKELY_CAUSES: dict[str, str] = {
    Harm.PRIVATE: _("a firewall, a cookie wall or a new password"),
    Harm.NOINDEX: _("a maintenance page, or the settings of a staging site"),
    Harm.ROBOTS: _("the robots.txt of a staging site"),
    Harm.NOT_FOUND: _("a broken deployment or an empty database"),
    Harm.REFUSED: _("a firewall, or a host that has suspended the site"),
    Harm.FAILING: _("an error in the site"),
    Harm.NOT_HTML: _("a maintenance notice or a mistake in the server's settings"),
    Harm.LEADS_AWAY: _("maintenance, a cookie wall or a move to another host"),
    Harm.UNLINKED: _("a missing sitemap or a broken menu"),
    Harm.HTTPS: _("an address in SITES or CRAWL_VIA that still starts with http://"),
    Harm.DIVERTED: _("maintenance or a cookie wall"),
    Harm.MERGED: _("a wrong redirect or canonical link"),
    Harm.REPLACED: _("a maintenance page or a cookie wall"),
}


def account_of(hold: Hold) -> str:
    """What the crawl saw, and the likely cause."""
    counts = {"pages": hold.pages, "all": hold.out_of, "example": readable(hold.example)}
    lines = [_("%(pages)s of %(all)s pages changed at once, such as %(example)s.", **counts)]
    if hold.harm == Harm.DIVERTED and hold.pages > hold.out_of / 2:
        lines.append(_("Most pages redirect to %(target)s for now.", target=readable(hold.target)))
    else:
        lines.append(label(Harm(hold.harm).label))
    if hold.is_passing:
        lines.append(_("The site's answers changed during the crawl."))
    lines.append(_("The likely cause is %(cause)s.", cause=_cause(hold)))
    return joined(" ", lines)


def _cause(hold: Hold) -> str:
    if hold.is_passing and hold.harm in (Harm.PRIVATE, Harm.REFUSED):
        return _("a firewall that limits requests. Ask for the user agent kijkook to be let through")
    return LIKELY_CAUSES[hold.harm]

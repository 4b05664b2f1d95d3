"""Says why a crawl is held back, for the job's summary and for the admin."""

from django.utils.translation import gettext, gettext_noop

from recommender_app.catalogue.addresses import readable
from recommender_app.models import Harm, Hold

LIKELY_CAUSES: dict[str, str] = {
    Harm.PRIVATE: gettext_noop("a firewall, a cookie wall or a new password"),
    Harm.NOINDEX: gettext_noop("a maintenance page, or the settings of a staging site"),
    Harm.ROBOTS: gettext_noop("the robots.txt of a staging site"),
    Harm.NOT_FOUND: gettext_noop("a broken deployment or an empty database"),
    Harm.REFUSED: gettext_noop("a firewall, or a host that has suspended the site"),
    Harm.FAILING: gettext_noop("an error in the site"),
    Harm.NOT_HTML: gettext_noop("a maintenance notice or a mistake in the server's settings"),
    Harm.LEADS_AWAY: gettext_noop("maintenance, a cookie wall or a move to another host"),
    Harm.UNLINKED: gettext_noop("a missing sitemap or a broken menu"),
    Harm.HTTPS: gettext_noop("an address in SITES or CRAWL_VIA that still starts with http://"),
    Harm.DIVERTED: gettext_noop("maintenance or a cookie wall"),
    Harm.MERGED: gettext_noop("a wrong redirect or canonical link"),
    Harm.REPLACED: gettext_noop("a maintenance page or a cookie wall"),
}


def account_of(hold: Hold) -> str:
    """What the crawl saw, and the likely cause."""
    counts = {"pages": hold.pages, "all": hold.out_of, "example": readable(hold.example)}
    lines = [gettext("%(pages)d of %(all)d pages changed at once, such as %(example)s.") % counts]
    if hold.harm == Harm.DIVERTED and hold.pages > hold.out_of / 2:
        lines.append(gettext("Most pages redirect to %s for now.") % readable(hold.target))
    else:
        lines.append(hold.get_harm_display())
    if hold.is_passing:
        lines.append(gettext("The site's answers changed during the crawl."))
    lines.append(gettext("The likely cause is %s.") % _cause(hold))
    return " ".join(lines)


def _cause(hold: Hold) -> str:
    if hold.is_passing and hold.harm in (Harm.PRIVATE, Harm.REFUSED):
        return gettext("a firewall that limits requests. Ask for the user agent kijkook to be let through")
    return gettext(LIKELY_CAUSES[hold.harm])

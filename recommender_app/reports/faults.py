"""What each fault of a web worker means for the site, and what to do about it."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from recommender_app.models import Fault

DATABASE = _("Ask whoever runs the server to check that the database is running and has room.")
DISK = _("Ask whoever runs the server to make room on its disk, and to check that the site may write there.")
REACHING = _("Crawl the site. If that fails too, its result says why this server cannot reach the site.")
PROGRAM = _("Pass the message on to the site's programmer. The server's log has the details.")
ADVICE = [
    (_("Views could not be stored in the database."), DATABASE, ["storing views", "storing faults"]),
    (_("Your latest changes could not be read."), DATABASE, ["reading the rules"]),
    (_("Some views are lost, because there was no room for them."), DISK, ["keeping views"]),
    (
        _("The server's disk could not be used."),
        DISK,
        [
            *("writing views to disk", "writing the rules to disk", "reading the host's folder"),
            *("keeping faults", "keeping suspects", "keeping refreshes", "keeping looks"),
        ],
    ),
    (
        _("The live model could not be loaded."),
        _("Rebuild the model. If that does not help, ask whoever runs the server to make room on its disk."),
        ["copying the model"],
    ),
    (
        _("New or changed pages could not be checked."),
        REACHING,
        ["checking a page", "fetching changed pages", "looking for new pages", "following Wagtail"],
    ),
    (
        _("Some visitors got a page without its tips."),
        PROGRAM,
        [
            *("making a box", "choosing tips", "writing the tag", "filling in the box"),
            *("inspecting a response", "answering the script", "answering the API"),
        ],
    ),
]


class Advice(NamedTuple):
    meaning: str
    remedy: str


def advice_on(fault: Fault) -> Advice:
    for meaning, remedy, activities in ADVICE:
        if fault.activity in activities:
            return Advice(str(meaning), str(remedy))
    return Advice(str(_("Work in the background failed.")), str(PROGRAM))

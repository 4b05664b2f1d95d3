"""A webmaster's week in Chromium, from an empty database."""

import random
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.deployed.browser import follow, visit
from tests.deployed.host import eventually
from tests.helpers import BROWSER, ENDPOINT, report_for, tips_in, write_sessions
from tests.host.urls import LETTERS

pytestmark = pytest.mark.services
SUPERUSER = (
    "from django.contrib.auth.models import User; User.objects.create_superuser('webmaster', '', 'secret')"
)

PLACES = {"Jobs": "System", "Pushes": "Rules", "Preview": "Pages", "Site map": "Improve"}


class Week:
    def __init__(self, host, chromium):
        self.host, self.chromium, self.errors = host, chromium, []
        host.configure(SITES=[host.origin], STRATEGY="blend")
        host.manage("migrate")
        host.manage("shell", "-c", SUPERUSER)
        host.serve()
        self.admin = admin = self.window()
        admin.on("pageerror", lambda error: self.errors.append(error))
        admin.on(
            "request", lambda sent: sent.url.startswith((host.origin, "data:")) or self.errors.append(sent)
        )
        admin.goto("/admin/recommender_app/overview/")
        admin.get_by_label("Username").fill("webmaster")
        admin.get_by_label("Password").fill("secret")
        self.press("Log in")

    def window(self):
        page = self.chromium.new_context(base_url=self.host.origin, user_agent=BROWSER).new_page()
        page.set_default_timeout(60_000)
        return page

    def press(self, name):
        self.admin.get_by_role("button", name=name, exact=True).first.press("Enter")

    def open(self, tab):
        place = PLACES.get(tab, tab)
        with self.admin.expect_navigation():
            self.admin.locator(".kijk-tabs").get_by_role("link", name=place, exact=True).press("Enter")
        if tab != place:
            self.admin.locator(".kijk-subtabs").get_by_role("link", name=tab, exact=True).press("Enter")
        self.admin.get_by_role("heading", name=tab, exact=True).wait_for()

    def improve(self, tab):
        self.admin.locator(".kijk-tabs").get_by_role("link", name="Improve").press("Enter")
        self.admin.wait_for_url("**/evaluation/")
        self.admin.locator(".kijk-subtabs").get_by_role("link", name=tab).press("Enter")
        self.admin.get_by_role("heading", name=tab, exact=True).wait_for()

    def reads(self, text):
        self.admin.locator("main").get_by_text(text).first.wait_for()

    def has_after_reloading(self, text):
        self.admin.reload()
        return text in self.admin.locator("main").inner_text()

    def box(self, url="/a/"):
        page = self.window()
        tips = visit(page, url)
        page.context.close()
        return tips


@pytest.fixture
def week(bare_host, chromium):
    week = Week(bare_host, chromium)
    yield week
    assert week.errors == []
    assert "Traceback" not in bare_host.log


def set_up(week):
    week.reads("Getting started")
    week.press("Crawl the site")
    week.reads("and was crawled")
    week.press("Rebuild the model")
    week.reads("The model was built")
    eventually(week.box)
    eventually(lambda: week.has_after_reloading("All is well"))


def import_past_views(week):
    dice, start = random.Random(0), datetime.now(UTC) - timedelta(2)
    sessions = [
        [LETTERS[(first + 3 * step) % 8] for step in range(3)] for first in dice.choices(range(8), k=300)
    ]
    week.open("Jobs")
    week.admin.get_by_label("Access logs").set_input_files(
        write_sessions(week.host.folder / "v.csv", sessions, start)
    )
    week.press("Import")
    week.reads("kept 900 views")
    week.press("Rebuild the model")
    week.reads("Model 2 is live")


def push_and_meet(week):
    assert "/length/" not in week.box()
    week.open("Pushes")
    week.admin.locator(".object-tools").get_by_role("link", name="Add push").click()
    week.admin.locator(".field-page .select2-selection").click()
    week.admin.keyboard.type("length")
    week.admin.get_by_role("option", name="Page length").click()
    week.admin.get_by_label("Share of boxes").fill("100")
    week.reads(re.compile(r"^100\.0%$"))
    week.press("Save")
    visitor = week.window()
    eventually(lambda: "/length/" in visit(visitor, "/a/"), 5)
    follow(visitor, "/length/")
    week.admin.get_by_role("rowheader").get_by_role("link", name="Page length").click()
    eventually(lambda: week.admin.reload() and week.admin.locator("#kijk-result dd").last.inner_text() == "1")


def block(week):
    week.open("Pages")
    week.admin.get_by_role("checkbox", name="Page length").check()
    week.admin.get_by_label("Action:").select_option(label="Block the selected pages")
    week.admin.locator(".actions button").click()
    week.reads("1 page was blocked")
    eventually(lambda: "/length/" not in week.box(), 5)


def try_offline(week):
    week.improve("Offline tests")
    week.press("Test all strategies")
    week.admin.get_by_role("link", name="See the result").press("Enter")
    week.reads("“Smart mix” did best")
    for width in (375, 1280):
        week.admin.set_viewport_size({"width": width, "height": 720})
        buttons = [one.bounding_box() for one in week.admin.get_by_text("Make this the default").all()]
        card = week.admin.locator(".kijk-ranking").bounding_box()
        assert buttons and all(
            one["x"] + one["width"] <= card["x"] + card["width"] < width for one in buttons
        )
    week.admin.locator("summary", has_text="All measures").press("Enter")
    assert (
        week.admin.evaluate("Chart.getChart(document.querySelector('canvas')).data.labels[0]") == "Smart mix"
    )


def readers_come(host):
    """Readers of /e/ want /h/, which only blend knows."""
    visitor = host.visitor()
    page = visitor.get("/e/").text
    for _ in range(20):
        visitor.cookies.clear()
        if tips_in(visitor.post(ENDPOINT, json=report_for(page, "/e/")).json()["boxes"][0])[0] == "/h/":
            visitor.post(ENDPOINT, json=report_for(page, "/h/", referrer="/e/"))


def experiment(week):
    for name in ("Smart mix", "Most read"):
        week.admin.get_by_role("checkbox", name=name).press("Space")
    week.press("Start an experiment with these")
    week.press("Save")
    week.reads("There is no winner yet")
    eventually(lambda: all("recommender-reserved" in week.host.visitor().get("/a/").text for _ in range(8)))
    # Each worker hears of the experiment in its own time, so no fixed number of visitors is sure to do.
    eventually(lambda: readers_come(week.host) or week.has_after_reloading("“Smart mix” wins"))
    week.press("Stop, and make this the default")
    week.press("Yes, stop it")
    week.reads("The default strategy is now Smart mix")


def look_around(week):
    week.open("Preview")
    week.admin.locator(".kijk-chips a", has_text="Page e").click()
    week.reads("often read after Page e")
    week.improve("Site map")
    canvas = week.admin.locator("canvas")
    canvas.click(
        position=canvas.evaluate("c => Chart.getChart(c).getDatasetMeta(0).data[1].getCenterPoint()")
    )
    week.reads("Start again")
    week.open("Overview")
    week.press("Preview browsers only")
    eventually(lambda: not week.box(), 5)
    assert visit(week.admin, "/a/")


def test_webmasters_week(week):
    for day in (set_up, import_past_views, push_and_meet, block, try_offline, experiment, look_around):
        day(week)

from datetime import UTC, datetime, timedelta
from pathlib import Path

import demo_site
from demo_site.dutch import load_dutch_site
from demo_site.search import search
from demo_site.simulation import WEEKS, simulate

SITE = load_dutch_site()
END = datetime(2025, 3, 1, tzinfo=UTC)


def test_no_link_is_left_as_markup():
    assert [page.url for page in SITE.pages.values() if "](" in page.html] == []


def test_every_article_has_a_picture_and_every_picture_is_used():
    static = Path(demo_site.__file__).parent / "static"
    pictures = {static / page.picture for page in SITE.pages.values() if page.url.count("/") == 3}
    assert pictures == set(static.glob("demo_site/pictures/*"))


def test_search_puts_a_title_first():
    assert search(SITE, "ROLLATOR")[0].url == "/producten/rollator/"


def test_search_needs_every_word():
    assert search(SITE, "rollator walvis") == []


def test_empty_search_finds_nothing():
    assert search(SITE, " ") == []


def test_simulation_is_seeded():
    assert list(simulate(SITE, END, 50)) == list(simulate(SITE, END, 50))
    assert list(simulate(SITE, END, 50)) != list(simulate(SITE, END, 50, seed=2))


def test_simulation_visits_every_page_and_no_other():
    assert {view.url for view in simulate(SITE, END)} == set(SITE.pages)


def test_simulation_fills_the_weeks_before_its_end():
    times = [view.time for view in simulate(SITE, END)]
    assert END - timedelta(hours=3) < max(times) <= END
    assert abs(END - timedelta(weeks=WEEKS) - min(times)) < timedelta(hours=3)

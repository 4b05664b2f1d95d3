import pytest
from django.contrib.admin.models import LogEntry
from django.test import Client

from recommender_app import recommend, withdraw
from recommender_app.admin.pages import PageAdmin
from recommender_app.models import Block, Page, Pin, Push, Related, Status
from tests.admin.conftest import ADMIN, id_of, press, screen_of
from tests.catalogue.scripted import article, crawl, redirect, sitemap
from tests.helpers import Visitor, run

BUTTONS = {
    "push": "change_push",
    "end_push": "change_push",
    "pin": "add_pin",
    "unpin": "delete_pin",
    "relate": "add_related",
    "unrelate": "delete_related",
    "block": "change_page",
    "unblock": "change_page",
    "remove_block": "delete_block",
    "choose": "change_page",
}


def test_screen_shows_the_card_the_box_where_it_is_a_tip_and_the_figures(admin_client, sync):
    visitor = Visitor()
    visitor.open("/g/")
    visitor.open("/b/", referrer="/g/")
    sync()
    screen = admin_client.get(screen_of("/b/"))
    parts = screen.context["parts"]
    assert 'class="recommender-card"' in screen.text
    assert [tip["title"] for tip in parts.box()] == [tip.title for tip in recommend(["/b/"])]
    assert [(source.page.path, source.shown) for source in parts.sources()][:2] == [("/g/", 1), ("/a/", 0)]
    assert parts.figures[:3] == (1, 1, 1)


def test_own_title_is_live_at_once_and_survives_crawls_and_a_move(admin_client, site):
    def titles():
        return {tip.url: tip.title for tip in recommend(["/"])}

    site.update({path: article(path) for path in ("/", "/a/", "/b/")})
    site["/sitemap.xml"] = sitemap(*site)
    run("recommender_update")
    found = titles()["/a/"]
    assert "Ours &lt;b&gt;" in press(admin_client, "/a/", "choose", own_title=" Ours  <b>").text
    assert titles()["/a/"] == "Ours <b>"
    assert admin_client.get(f"{ADMIN}page/", {"q": "ours <"}).context["cl"].result_count == 1
    assert LogEntry.objects.count() == 1
    site["/a/"] += "<p>One more sentence on this page.</p>"
    crawl()
    run("recommender_rebuild", "--force")
    assert titles()["/a/"] == "Ours <b>"
    site["/moved/"], site["/a/"] = site["/a/"], redirect("/moved/")
    crawl()
    assert titles()["/moved/"] == "Ours <b>"
    press(admin_client, "/moved/", "choose", own_title="")
    assert titles()["/moved/"] == found


@pytest.mark.parametrize("typed", ["brand new", "https://example.org/new/?utm_source=x", "example.org/new/"])
def test_related_page_is_found_by_title_or_address(admin_client, new, typed):
    assert press(admin_client, "/a/", "relate", search=typed).context["found"] == [new]
    assert not Related.objects.exists()


def test_each_button_takes_its_permission_and_a_csrf_token(staff_who_may, admin_user, new):
    Push.objects.create(page=new)
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(admin_user)
    for permission in set(BUTTONS.values()):
        editor = staff_who_may("view_page", permission)
        for button, needed in BUTTONS.items():
            assert press(editor, "/new/", button, rule=1).status_code == (
                200 if needed == permission else 403
            )
    for button in BUTTONS:
        assert press(forged, "/new/", button, rule=1).status_code == 403
    assert press(editor, "/new/", "context").status_code == 403


def test_buttons_remove_only_this_pages_rules(admin_client, new):
    pin = Pin.objects.create(page=new)
    related = Related.objects.create(page=new, target_id=id_of("/a/"))
    for path, left in (("/b/", 1), ("/new/", 0)):
        press(admin_client, path, "unpin", rule=pin.pk)
        press(admin_client, path, "unrelate", rule=related.pk)
        assert (Pin.objects.count(), Related.objects.count()) == (left, left)


def test_list_sorts_by_every_figure_across_its_pages(admin_client, sync, monkeypatch):
    monkeypatch.setattr(PageAdmin, "list_per_page", 4)
    for start, tip in [("/h/", "/c/"), ("/g/", "/c/"), ("/a/", "/d/"), ("/h/", "/b/")]:
        visitor = Visitor()
        visitor.open(start)
        visitor.open(tip, referrer=start)
    sync()
    figures = {
        2: lambda facts: facts.views,
        3: lambda facts: facts.shown,
        4: lambda facts: facts.clicks,
        5: lambda facts: facts.clicks / max(facts.shown, 1),
    }
    for column, figure in figures.items():
        for sign in (1, -1):
            lists = [admin_client.get(f"{ADMIN}page/", {"o": sign * column}).context["cl"]]
            for number in lists[0].paginator.page_range[1:]:
                lists.append(
                    admin_client.get(f"{ADMIN}page/", {"o": sign * column, "p": number}).context["cl"]
                )
            pages = [page for one in lists for page in one.result_list]
            values = [figure(page.facts) for page in pages]
            assert len(set(pages)) == Page.objects.count()
            assert any(values) and values == sorted(values, reverse=sign == 1)


@pytest.mark.parametrize("way", [withdraw, lambda path: Block.objects.create(pattern=path)])
def test_blocked_page_has_a_preview_and_a_box(admin_client, new, way):
    way("/c/")
    box = [tip.url for tip in recommend(["/c/"])]
    preview = admin_client.get(f"{ADMIN}preview/", {"trail": id_of("/c/")}).context["boxes"][0]
    assert [step.path for step, _ in preview["tips"]] == box != []
    assert len(admin_client.get(screen_of("/c/")).context["parts"].box()) == len(box)
    assert admin_client.get(f"{ADMIN}preview/", {"q": "/c/"}).context["trail"]["choices"][0].path == "/c/"


def test_page_that_is_no_longer_public_shows_no_title(admin_client, new):
    new.status, new.title, new.own_title = Status.PRIVATE, "", "Brand new"
    new.save()
    assert "Brand new" not in admin_client.get(f"{ADMIN}preview/", {"trail": new.pk}).text
    screen = admin_client.get(screen_of("/new/")).text
    assert "asks for a login" in screen and "Brand new" not in screen

"""An editor's work in Chromium, in a Wagtail project that has no Django admin."""

import re
from contextlib import closing

import pytest

from tests.deployed.host import eventually
from tests.deployed.test_wagtail import edit, start_project

pytestmark = pytest.mark.services
SET_UP = """
from django.contrib.auth.models import Group, Permission
for slug in ("rye", "oats", "spelt", "barley", "millet", "contact"):
    add("home", slug)
page("home").add_child(instance=HomePage(title="Draft", slug="draft", live=False))
User.objects.create_superuser("owner", "", "secret")
viewing = Permission.objects.filter(codename="view_page")
editors, viewers = Group.objects.get(name="Editors"), Group.objects.create(name="Viewers")
viewers.permissions.set(Permission.objects.filter(content_type__app_label="recommender_app") & viewing)
for name, groups in {"editor": [editors], "plain": [editors], "viewer": [editors, viewers]}.items():
    User.objects.create_user(name, "", "secret").groups.set(groups)
"""
GRANTED = ["view_overview", "change_page", "add_push", "change_push", "add_pin", "add_related"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    host = start_project(tmp_path_factory.mktemp("wagtail"), has_django_admin=False)
    with closing(host):
        edit(host, SET_UP)
        host.manage("recommender_update")
        yield host


@pytest.fixture
def sign_in(project, window):
    errors = []

    def sign_in(name):
        page = window(project)
        page.set_default_timeout(90_000)
        page.route(lambda url: not url.startswith(project.origin), lambda route: route.abort())  # avatars
        page.on("pageerror", lambda error: "recommender_app" in str(error.stack) and errors.append(error))
        page.goto("/admin/login/?next=/admin/account/")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill("secret")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        return page

    yield sign_in
    assert errors == []
    assert "Internal Server Error" not in project.log


def one(project, query):
    return project.sql(query)[0][0]


def wagtail_id(project, slug):
    return one(project, f"SELECT id FROM wagtailcore_page WHERE slug = '{slug}'")


def grant_in_the_groups_screen(project, owner):
    owner.goto("/admin/groups/new/")
    owner.locator("#id_name").fill("Tips")
    for codename in GRANTED:
        permission = one(
            project,
            "SELECT p.id FROM auth_permission p JOIN django_content_type t ON t.id = content_type_id "
            f"WHERE app_label = 'recommender_app' AND codename = '{codename}'",
        )
        owner.locator(f"[name=permissions][value='{permission}']").press("Space")
    with owner.expect_navigation():
        owner.locator("#id_name").press("Enter")
    project.sql(
        "INSERT INTO auth_user_groups (user_id, group_id) SELECT u.id, g.id FROM auth_user u, auth_group g "
        "WHERE username = 'editor' AND g.name = 'Tips'"
    )


def test_editor_works_beside_the_page_by_keyboard_and_keeps_unsaved_text(project, sign_in):
    def press(name, then):
        panel.get_by_role("button", name=name, exact=True).press("Enter")
        panel.get_by_text(then).wait_for()

    def unfold(name):
        panel.locator("summary", has_text=name).press("Enter")

    def box(url):
        return project.visitor().open(url)

    grant_in_the_groups_screen(project, sign_in("owner"))
    editor = sign_in("editor")
    editor.goto(f"/admin/pages/{wagtail_id(project, 'rye')}/edit/")
    editor.locator("#id_title").fill("Not published yet")
    editor.get_by_role("button", name="Tips (Kijk ook)").press("Enter")
    panel = editor.frame_locator(".kijk-frame")
    panel.get_by_text("This page can be a tip").wait_for()

    unfold("Add a related page")
    panel.get_by_label("Title or address").fill("contact")
    press("Add", "The related page is added")
    eventually(lambda: box("/rye/")[0] == "/contact/")
    for slug in ("oats", "spelt", "barley", "millet", "contact") * 8:
        box(f"/{slug}/")
    unfold("Push this page")
    panel.get_by_label("Share of boxes").fill("85")
    panel.get_by_text("the head start that this takes").wait_for()
    panel.get_by_text("More options").press("Enter")
    panel.get_by_label("Extra initial interest").fill("50")
    press("Save the push", "The push is saved")
    eventually(lambda: all(box(url)[0] == "/rye/" for url in ("/oats/", "/millet/", "/contact/")))
    press("End now", "The push has ended")
    unfold("Pin this page")
    panel.get_by_text("can show on 6 of 7 pages").wait_for()
    press("Save the pin", "The page is pinned")
    eventually(lambda: box("/barley/")[0] == "/rye/")
    press("Block this page", "The page is blocked")
    eventually(lambda: "/rye/" not in box("/barley/"))
    assert editor.locator("#id_title").input_value() == "Not published yet"

    editor.on("dialog", lambda leaving: leaving.accept())
    editor.goto(f"/admin/pages/{wagtail_id(project, 'rye')}/history/")
    editor.get_by_text("Kijk ook: The page is blocked").wait_for()
    editor.get_by_role("link", name="Kijk ook", exact=True).press("Enter")
    editor.get_by_text("Saw a box", exact=True).wait_for()
    editor.locator("#kijk-pushes").get_by_role("link", name="About rye").press("Enter")
    editor.get_by_role("button", name="Unblock").press("Enter")
    editor.get_by_text("The page is no longer blocked").wait_for()
    editor.goto(f"/admin/kijkook/panel/{wagtail_id(project, 'draft')}/")
    editor.get_by_text("This page is not live").wait_for()


def test_every_action_takes_a_permission_and_a_csrf_token(project):
    ours = one(project, "SELECT id FROM recommender_app_page WHERE path = '/oats/'")
    oats = wagtail_id(project, "oats")
    screens = [f"/admin/kijkook/panel/{oats}/", f"/admin/kijkook/pages/{ours}/"]

    def client_of(name):
        client = project.visitor()
        client.get("/admin/login/")
        post(client, "/admin/login/", username=name, password="secret")
        return client

    def post(client, url, **form):
        return client.post(url, data={"csrfmiddlewaretoken": client.cookies["csrftoken"]} | form)

    plain, viewer, owner = map(client_of, ("plain", "viewer", "owner"))
    assert "kijkook" not in plain.get(f"/admin/pages/{oats}/edit/").text
    assert plain.get("/admin/kijkook/").is_redirect
    assert "kijk-status" not in viewer.get("/admin/kijkook/").raise_for_status().text
    assert "not on your site" in viewer.get("/admin/kijkook/?q=https://elsewhere.example/").text
    for screen in screens:
        assert project.visitor().get(screen).is_redirect and plain.get(screen).is_redirect
        assert not re.search('name="do"', viewer.get(screen).raise_for_status().text)
        assert post(viewer, screen, do="block").headers["Location"] == "/admin/"
        assert owner.post(screen, data={"do": "block"}).status_code == 403
    assert post(viewer, "/admin/kijkook/start/", kind="crawl").headers["Location"] == "/admin/"
    assert not one(project, f"SELECT withdrawn FROM recommender_app_page WHERE id = {ours}")
    assert post(owner, "/admin/kijkook/start/", kind="rebuild").headers["Location"] == "/admin/kijkook/"
    assert "kijk-status" in owner.get("/admin/kijkook/").text

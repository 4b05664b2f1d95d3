"""A project made by `wagtail start`, set up as docs/install.md says."""

import sys

import httpx
import pytest

from tests.deployed.host import Host, eventually
from tests.deployed.test_install import snippet

pytestmark = pytest.mark.services
PRELUDE = """
from home.models import HomePage
from wagtail.models import Page, PageViewRestriction
def page(slug): return Page.objects.get(slug=slug).specific
def add(parent, slug):
    new = page(parent).add_child(instance=HomePage(title=f"About {slug}", slug=slug, live=False))
    new.save_revision().publish()
"""


def start_project(folder, has_django_admin=True):
    host = Host(folder)
    host.environment["DJANGO_SETTINGS_MODULE"] = "mysite.settings.dev"
    host.python("-m", "wagtail.bin.wagtail", "start", "mysite", ".")
    with (host.folder / "mysite/settings/base.py").open("a") as settings:
        settings.write(snippet("INSTALLED_APPS").replace("http://127.0.0.1:8000", host.origin))
        settings.write(snippet("django.contrib.sitemaps", "docs/install.md"))
        settings.write('RECOMMENDER["DELIVERY"] = "inline"\n')
        if not has_django_admin:
            settings.write('INSTALLED_APPS.remove("django.contrib.admin")\n')
    if not has_django_admin:
        urls = host.folder / "mysite/urls.py"
        urls.write_text(urls.read_text().replace('path("django-admin/", admin.site.urls),', ""))
    with (host.folder / "mysite/urls.py").open("a") as urls:
        urls.write(snippet("urlpatterns[:0]", "docs/install.md"))
    template = "<title>{{ page.title }}</title>" + snippet("recommendation_box")
    (host.folder / "home/templates/home/home_page.html").write_text(template)
    host.manage("migrate")
    host.start(sys.executable, "manage.py", "runserver", "--noreload", host.port)
    eventually(lambda: httpx.get(host.origin).is_success, 120)
    host.manage("recommender_crawl")
    return host


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    host = start_project(tmp_path_factory.mktemp("wagtail"))
    yield host
    host.close()


def edit(project, code):
    assert "Kijk ook failed" not in project.manage("shell", "-c", PRELUDE + code)


def public(project, under):
    rows = project.sql("SELECT path FROM recommender_app_page WHERE status = 'public' ORDER BY path")
    return [path for (path,) in rows if path.startswith(under)]


def titles(project):
    return {title for (title,) in project.sql("SELECT title FROM recommender_app_page")}


def test_publishing_unpublishing_and_deleting(project):
    edit(project, "add('home', 'p'); add('p', 'p1'); add('p', 'p2')")
    project.manage("recommender_crawl")  # which finds them in the sitemap
    assert public(project, "/p") == ["/p/", "/p/p1/", "/p/p2/"]
    edit(project, "page('p').unpublish()")
    assert public(project, "/p") == ["/p/p1/", "/p/p2/"]
    edit(project, "page('p').delete()")
    assert public(project, "/p") == []
    assert not titles(project) & {"About p", "About p1"}


@pytest.mark.parametrize("kind", ["login", "password"])
def test_restriction_holds_for_the_whole_branch(project, kind):
    edit(project, f"add('home', '{kind}'); add('{kind}', '{kind}-1')")
    restrict = (
        f"PageViewRestriction.objects.create(page=page('{kind}'), restriction_type='{kind}', password='x')"
    )
    edit(project, f"{restrict}; add('{kind}', '{kind}-2')")
    assert public(project, f"/{kind}") == []
    assert not any(kind in title for title in titles(project))
    edit(project, f"page('{kind}').view_restrictions.all().delete()")
    assert len(public(project, f"/{kind}")) == 3


def test_moving_and_renaming_keep_history_unless_the_new_place_is_restricted(project):
    edit(
        project,
        "add('home', 'm'); add('m', 'm1'); add('home', 'mm'); page('m').move(page('mm'), 'last-child')",
    )
    assert public(project, "/m") == ["/mm/", "/mm/m/", "/mm/m/m1/"]
    assert project.sql("SELECT status FROM recommender_app_page WHERE path = '/m/m1/'") == [("redirect",)]
    edit(project, "one = page('m'); one.slug = 'renamed'; one.save_revision().publish()")
    assert public(project, "/m") == ["/mm/", "/mm/renamed/", "/mm/renamed/m1/"]
    closed = "PageViewRestriction.objects.create(page=page('shut'), restriction_type='login')"
    edit(project, f"add('home', 'shut'); {closed}; page('renamed').move(page('shut'), 'last-child')")
    assert public(project, "/m") + public(project, "/shut") == ["/mm/"]


def test_editor_publishes_in_the_admin_and_a_preview_is_not_recorded(project):
    edit(
        project, "add('home', 'e1'); add('home', 'e2'); User.objects.create_superuser('editor', '', 'secret')"
    )
    project.manage("recommender_rebuild", "--force")
    editor = project.visitor()
    eventually(lambda: editor.open("/e1/"))
    eventually(lambda: project.views())
    editor.get("/admin/login/")

    def post(url, **form):
        assert (
            editor.post(url, data=form | {"csrfmiddlewaretoken": editor.cookies["csrftoken"]}).status_code
            < 400
        )

    post("/admin/login/", username="editor", password="secret")
    [(page_id,)] = project.sql("SELECT id FROM wagtailcore_page WHERE slug = 'e2'")
    form = {"title": "Draft", "slug": "e2", "comments-TOTAL_FORMS": 0, "comments-INITIAL_FORMS": 0}
    post(f"/admin/pages/{page_id}/edit/preview/", **form)
    assert "<title>Draft</title>" in editor.get(f"/admin/pages/{page_id}/edit/preview/").text
    post(f"/admin/pages/{page_id}/edit/", **form | {"title": "Final", "action-publish": "1"})
    eventually(lambda: "Final" in titles(project), 5)
    editor.open("/")
    eventually(lambda: project.views()[-1][0] == "/")
    assert "/e2/" not in [view[0] for view in project.views()]
    assert "Kijk ook failed" not in project.log


def test_published_page_is_live_and_a_moved_one_keeps_its_box_and_pin(project):
    edit(project, "add('home', 'rye'); add('home', 'oats'); add('home', 'shelf')")
    project.manage("recommender_rebuild", "--force")
    edit(
        project,
        "from recommender_app.models import Page as Ours, Pin; add('home', 'rye-bread');"
        "Pin.objects.create(page=Ours.objects.get(path='/oats/'), pattern='*')",
    )
    eventually(lambda: project.visitor().open("/rye-bread/")[:2] == ["/oats/", "/rye/"])
    eventually(lambda: "/rye-bread/" in project.visitor().open("/rye/"))
    for change, url in [
        ("page('oats').move(page('shelf'), 'last-child')", "/shelf/oats/"),
        ("one = page('oats'); one.slug = 'oat'; one.save_revision().publish()", "/shelf/oat/"),
    ]:
        edit(project, change)
        eventually(lambda url=url: project.visitor().open("/rye/")[0] == url and project.visitor().open(url))
    edit(
        project,
        "from recommender_app import recommend; assert recommend([page('rye')])[0].url == '/shelf/oat/'",
    )

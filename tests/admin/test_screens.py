import gzip
import random

import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile

from recommender_app import recommend, withdraw
from recommender_app.jobs.runner import uploads
from recommender_app.models import Blob, Build, Evaluation, Job, Page, State, View
from tests.admin.conftest import ADMIN, id_of
from tests.helpers import BROWSER, Visitor, run, tips_in

OVERVIEW = f"{ADMIN}overview/"
NUMBERED = [f"/{number}/" for number in range(20)]


def strides(count, length):
    starts = random.Random(0).choices(range(4), k=count)
    return [[NUMBERED[start * 5 + step] for step in range(length)] for start in starts]


def start(client, kind, **form):
    return client.post(f"{ADMIN}job/start/", {"kind": kind, **form}, follow=True)


@pytest.mark.parametrize("screen", ["overview", "page", "push", "preview", "sitemap", "evaluation", "job"])
def test_new_install(admin_client, screen):
    assert admin_client.get(f"{ADMIN}{screen}/").status_code == 200


def test_checklist_says_why_the_catalogue_is_empty(admin_client, site, configure):
    assert "has not been crawled yet" in admin_client.get(OVERVIEW).text
    site.fallback = lambda path: (503, {}, "")
    page = start(admin_client, "crawl", from_overview="").text
    assert "the crawl found no page" in page and "503" in page
    configure(SITES=[])
    assert "no site to crawl" in admin_client.get(OVERVIEW).text


def test_overview_shows_views_and_clicks_as_they_arrive(admin_client, sync):
    assert "Getting started" in admin_client.get(OVERVIEW).text
    for number in (1, 2):
        visitor = Visitor()
        visitor.open("/h/")
        visitor.open("/b/", referrer="/h/")
        sync()
        page = admin_client.get(OVERVIEW, {"days": 7})
        assert page.context["overview"].totals == {
            "sessions": number,
            "views": 2 * number,
            "boxes": 2 * number,
            "clicks": number,
        }
    assert "Getting started" not in page.text
    best = page.context["overview"].traffic.top_tips()[0]
    assert (best["page"].path, best["shown"], best["clicks"]) == ("/b/", 2, 2)
    listing = admin_client.get(f"{ADMIN}page/", {"o": "3"}).context["cl"].result_list
    assert [(page.path, page.facts.shown) for page in listing][:2] == [("/a/", 4), ("/c/", 4)]


def test_switch_shows_the_box_to_everyone_a_preview_browser_or_nobody(admin_user, sync, delivery):
    webmaster = Visitor()
    webmaster.force_login(admin_user)
    for audience, seen in [
        ("preview", [True, False]),
        ("nobody", [False, False]),
        ("everyone", [True, True]),
    ]:
        webmaster.post(f"{OVERVIEW}audience/", {"audience": audience})
        sync()
        assert [bool(one.open("/h/")) for one in (webmaster, Visitor())] == seen
        assert (
            bool(Visitor(DNT="1").open("/h/")) == bool(tips_in(Visitor("curl/8").get("/h/").text)) == seen[1]
        )
    assert LogEntry.objects.count() == 3


def test_default_strategy_is_chosen_from_the_list(admin_client, new):
    admin_client.post(f"{OVERVIEW}strategy/", {"strategy": "manual"})
    assert recommend(["/h/"]) == []
    for refused in ("os.getcwd", "clusters", "exploratory:selection=best"):
        admin_client.post(f"{OVERVIEW}strategy/", {"strategy": refused})
        assert State.read().strategy == "manual"
    admin_client.post(f"{OVERVIEW}strategy/", {"strategy": ""})
    assert recommend(["/h/"])


def test_preview_shows_what_each_strategy_would(admin_client, new):
    trail = f"{id_of('/c/')},x,99999999999999999999,{id_of('/d/')}"
    boxes = admin_client.get(f"{ADMIN}preview/", {"trail": trail}).context["boxes"]
    assert len(boxes) == 6
    for box in boxes[:2]:
        tips = recommend(["/c/", "/d/"], strategy=box["name"])
        assert [(step.path, reason) for step, reason in box["tips"]] == [
            (tip.url, tip.reason) for tip in tips
        ]
    found = admin_client.get(f"{ADMIN}preview/", {"q": "brand"}).context["trail"]["choices"]
    assert [step.path for step in found] == ["/new/"]


def test_site_map_has_paths_and_missing_links_but_no_withdrawn_page(admin_client, learn):
    learn(
        [{"url": url, "links": [NUMBERED[(place + 1) % 20]]} for place, url in enumerate(NUMBERED)],
        strides(60, 5),
    )
    page = admin_client.post(f"{ADMIN}sitemap/train/", follow=True)
    assert sorted(cluster["path"][0].title for cluster in page.context["clusters"]) == [
        f"Title /{n}/" for n in (0, 10, 15, 5)
    ]
    places = {point["path"]: complex(point["x"], point["y"]) for point in page.context["points"]}
    assert abs(places["/0/"] - places["/4/"]) < abs(places["/0/"] - places["/5/"]) / 3
    assert {"Title /0/", "Title /4/"} in [
        {link.source.title, link.target.title} for link in page.context["links"]
    ]
    withdraw("/0/")
    assert "Title /0/" not in admin_client.get(f"{ADMIN}sitemap/").text


def test_uploaded_log_is_imported_and_leaves_nothing_private(admin_client, new):
    line = '192.0.2.7 - - [01/Jun/2026:12:00:0{} +0000] "GET {} HTTP/1.1" 200 9 "-" "{}"\n'
    log = "".join(
        line.format(second, url, BROWSER) for second, url in enumerate(["/a/", "/leden/dossier/", "/b/"])
    )
    before = View.objects.count()
    page = start(
        admin_client, "import", logs=SimpleUploadedFile("../access.log.gz", gzip.compress(log.encode()))
    )
    assert View.objects.count() == before + 2
    assert "kept 2 views" in page.text and "1 skipped" in page.text and "dossier" not in page.text
    assert not Blob.objects.exclude(job=None).exists()
    assert "required" in start(admin_client, "import").text


def test_waiting_upload_is_unreadable_without_its_key(db):
    job, content = Job.objects.create(kind="import"), b"192.0.2.7 " * 300_000
    key = uploads.new_key()
    uploads.store(job, [SimpleUploadedFile("log", content)], key)
    assert b"192.0.2.7" not in b"".join(job.blobs.get().read())
    with uploads.restored(job, key) as [path]:
        assert path.read_bytes() == content
    assert not path.exists()


def test_going_back_to_an_earlier_model(admin_client, new, configure):
    first = Build.objects.get()
    run("recommender_rebuild")
    configure(EXCLUDE=["/new/"])
    assert "EXCLUDE" in admin_client.post(f"{ADMIN}job/put-live/{first.pk}/", follow=True).text
    assert State.read().live != first
    configure(EXCLUDE=[])
    admin_client.post(f"{ADMIN}job/put-live/{first.pk}/")
    assert State.read().live == first


def test_offline_test_leads_to_an_experiment(admin_client, learn):
    learn(NUMBERED, strides(240, 2))
    start(admin_client, "evaluate", strategies=["blend", "popular"], size=2, share=75)
    page = admin_client.get(f"{ADMIN}evaluation/{Evaluation.objects.get().pk}/change/", {"part": "later"})
    assert [(row["strategy"], row["size"]) for row in page.context["rows"]] == [("blend", 2), ("popular", 2)]
    form = admin_client.get(f"{ADMIN}experiment/add/", {"arm": ["blend", "exploratory:selection=greedy"]})
    assert form.context["adminform"].form.initial["options_B"] == "selection=greedy"


def test_pages_are_filtered_by_language_where_there_are_several(admin_client, learn):
    learn(["/a/", "/b/"])
    Page.objects.update(language="nl")
    assert "?language=nl" not in admin_client.get(f"{ADMIN}page/").text
    Page.objects.filter(path="/b/").update(language="en")
    assert "?language=nl" in admin_client.get(f"{ADMIN}page/").text
    for language, paths in [("en", ["/b/"]), ("fr", [])]:
        listing = admin_client.get(f"{ADMIN}page/", {"language": language}).context["cl"]
        assert [page.path for page in listing.result_list] == paths

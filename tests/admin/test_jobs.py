import io
import re
import zipfile
from datetime import UTC, date, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import translation
from selectolax.lexbor import LexborHTMLParser

from recommender_app.jobs.rollup import count
from recommender_app.jobs.runner.lock import Run
from recommender_app.models import Blob, Day, Job, Page, PastImport, Push, PushDay, View
from recommender_app.models.views import ViewRow
from recommender_app.reports.stages import STAGES
from tests.admin.conftest import ADMIN, id_of
from tests.helpers import run, write_pages
from tests.importing.logs import PAGES, Hit, combined, vhost

JOBS = f"{ADMIN}job/"
OPTION = re.compile(r"--[a-z]|recommender_(crawl|import|rebuild)")


@pytest.fixture(autouse=True)
def catalogue(db, tmp_path, configure):
    configure(RETENTION_DAYS=None)
    run("recommender_import", "--pages", write_pages(tmp_path / "pages.jsonl", ["/", *PAGES]))


@pytest.fixture
def upload(admin_client):
    def upload(content, name="views.csv", **form):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return latest(
            admin_client.post(f"{JOBS}start/", {"kind": "import", "logs": file, **form}, follow=True)
        )

    return upload


@pytest.fixture
def undo(admin_client):
    return lambda record: latest(admin_client.post(f"{JOBS}undo/{record}/", follow=True))


def latest(response):
    return " ".join(LexborHTMLParser(response.text).css_first("#kijk-latest").text(separator=" ").split())


def table(*rows):
    return "\n".join(["session,time,url", *rows, ""])


def log(*hits, line=combined):
    return "".join(f"{line(hit)}\n" for hit in hits)


def archive(member):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as packed:
        packed.writestr(member, "<x/>")
    return content.getvalue()


def stored():
    return sorted(View.objects.values_list("time", "page"))


def imports():
    return list(PastImport.objects.order_by("pk").values_list("pk", flat=True))


STRANGERS = [Hit(number, f"/shop/{number}/") for number in range(9)]
WRONG_FILES = [
    ("views.xlsx", archive("xl/workbook.xml"), {}, "is a workbook", "is een werkmap"),
    ("download", archive("xl/workbook.xml"), {}, "is a workbook", "is een werkmap"),
    ("views.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", {}, "is a workbook", "is een werkmap"),
    ("logs.zip", archive("access.log"), {}, "is an archive", "is een archief"),
    ("views.txt", table("1,2026-06-01,/a/").encode("utf-16"), {}, "not UTF-8", "geen UTF-8"),
    ("log.gz", b"\x1f\x8b\x08\0", {}, "damaged or incomplete", "beschadigd"),
    ("views.csv", "bezoek;tijd;pagina\n1;2026-06-01;/a/\n", {}, "headers: session, time, url.", "koppen"),
    ("views.txt", "visit,time,url\n1,2026-06-01,/a/\n", {}, "headers: session.", "koppen"),
    ("notes.txt", "Dear colleague\n", {}, "“Log format”", "“Logformaat”"),
    ("a.log", log(Hit()), {"log_format": "$remote_addr"}, "The log format lacks the time", "mist de tijd"),
    ("a.log", log(Hit()), {"log_format": "$msec|$remote_addr|$request"}, "does not match", "past niet"),
    ("a.log", log(*STRANGERS), {}, "another site", "andere site"),
    ("a.log", log(Hit(0, "/"), *STRANGERS), {}, "another site", "andere site"),
    ("a.log", log(Hit(agent="Googlebot/2.1")), {}, "1 skipped: from a bot", "van een bot"),
    ("a.log", log(*(Hit(n * 99, agent=f"{Hit.agent}.{n}") for n in range(60))), {}, "proxy", "bezoekers"),
    ("views.csv", table(), {}, "no visitor's view", "niets geïmporteerd"),
    ("views.csv", table("1,03/04/2026 10:00,/a/"), {}, "“Dates in a CSV”", "“Datums in een CSV”"),
    ("views.csv", table("1,soon,/a/"), {}, "line 2: the time 'soon'", "schrijf"),
    ("views.csv", table("1,2026-06-01,"), {}, "the url is missing", "ontbreekt"),
]


@pytest.mark.parametrize(
    ("name", "content", "form", "english", "dutch"), WRONG_FILES, ids=range(len(WRONG_FILES))
)
def test_wrong_file_fails_and_says_what_to_do(
    upload, admin_client, settings, name, content, form, english, dutch
):
    result = upload(content, name, **form)
    assert result.startswith("Import: failed") and english in result
    assert not (View.objects.exists() or imports())
    settings.LANGUAGE_CODE = "nl"
    with translation.override("nl"):
        in_dutch = latest(admin_client.get(JOBS))
    assert dutch in in_dutch
    assert not OPTION.search(result + in_dutch) and "/tmp" not in result + Job.objects.last().summary


def test_log_of_another_host(upload, configure):
    configure(SITES=["https://example.org"], RETENTION_DAYS=None)
    assert "another site" in upload(log(Hit(host="example.com"), line=vhost), "access.log")


def test_swapped_dates_show_in_the_summary_and_can_be_undone(upload, undo, admin_client):
    upload(table("1,2026-03-04 09:00,/a/"))
    View.insert([ViewRow(5, 5, stored()[0][0] + 1000, id_of("/b/"))])
    before = stored()
    swapped = table("2,03/04/2026 10:00,/a/", "2,03/04/2026 10:01,/b/", "3,05/04/2026 10:00,/c/")
    assert "from March 4, 2026 to May 4, 2026" in upload(swapped, date_order="mdy")
    assert "From March 4, 2026 to May 4, 2026" in admin_client.get(JOBS).text
    count()
    mistake = imports()[-1]
    assert "Views removed: 3." in undo(mistake)
    assert stored() == before
    assert dict(Day.objects.values_list("date", "views")) == {date(2026, 3, 4): 2}
    assert "undone already" in undo(mistake)
    assert "from April 3, 2026 to April 5, 2026" in upload(swapped, date_order="dmy")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("kind", ["table", "log"])
def test_undo_keeps_the_views_that_another_import_holds_too(upload, undo, kind, order):
    hits = [Hit(number * 20, url) for number, url in enumerate(PAGES[:4])]
    parts = [hits[:3], hits[1:]]
    for part in parts:
        upload(log(*part) if kind == "log" else table(*(f"1,{hit.utc},{hit.url}" for hit in part)), "file")
    first, second = (imports()[number] for number in order)
    undo(first)
    assert [Page.objects.get(pk=page).path for _, page in stored()] == [hit.url for hit in parts[order[1]]]
    undo(second)
    assert (stored(), imports()) == ([], [])


def test_undo_leaves_the_figures_of_a_pruned_day(upload, undo):
    upload(table("1,2026-03-04 09:00,/a/", "2,2026-03-04 09:00,/a/"))
    count()
    View.objects.all().delete()
    upload(table("3,2026-03-04 10:00,/a/"))
    undo(imports()[-1])
    assert Day.objects.get().views == 2


def test_larger_import_on_a_pruned_day_leaves_its_figures_and_push_results(upload, undo):
    page, start = id_of("/a/"), datetime(2026, 3, 4, 9, tzinfo=UTC)
    Push.objects.create(page_id=page)
    Push.objects.update(changed=start)
    View.insert([ViewRow(1, 1, int(start.timestamp() * 1000), id_of("/"), shown=str(page))])
    count()
    View.objects.all().delete()
    upload(table("2,2026-03-04 12:00,/a/", "3,2026-03-04 12:00,/a/"))
    count()
    undo(imports()[-1])
    assert list(Day.objects.values_list("views", "boxes")) == [(1, 1)]
    assert (PushDay.objects.get().shown, View.objects.count()) == (1, 0)


def test_upload_during_an_import_is_kept_for_its_turn(upload, admin_client):
    Run(Job.objects.create(kind="import")).claim()
    upload(table("1,2026-03-04 09:00,/a/"))
    assert Blob.objects.get().job.status == "waiting"
    assert "Waiting for another job to end" in admin_client.get(f"{JOBS}progress/").text


def test_results_are_read_in_the_language_of_the_reader(upload, site, admin_client):
    upload(table("1,2026-03-04 09:00,/a/", "1,2026-03-04 09:01,/private/"))
    run("recommender_rebuild")
    with pytest.raises(CommandError, match="held back"):
        run("recommender_update")
    site.fallback = lambda path: (503, {}, "")
    with pytest.raises(CommandError, match="Is the site running"):
        run("recommender_crawl")
    assert set(Job.objects.values_list("kind", flat=True)) == {"import", "crawl", "rebuild", "count", "prune"}
    for job in Job.objects.all():
        english = set(job.result.splitlines())
        with translation.override("nl"):
            assert english and not english & set(job.result.splitlines())
        assert "private" not in str(job.words) and job.stage in ["", *STAGES]


def test_no_result_names_an_option(admin_client, upload):
    run("recommender_rebuild")
    Page.objects.exclude(path="/a/").delete()
    results = [latest(admin_client.post(f"{JOBS}start/", {"kind": "rebuild"}, follow=True))]
    Page.objects.all().delete()
    results += [latest(admin_client.post(f"{JOBS}start/", {"kind": "rebuild"}, follow=True)), upload(table())]
    assert "put it live in the list" in results[0] and all(
        "Crawl the site first" in one for one in results[1:]
    )
    assert not OPTION.search(admin_client.get(JOBS).text.partition("<main")[2])


def test_whoever_may_only_add_a_job_sees_its_result(staff_who_may):
    staff = staff_who_may("add_job")
    assert "is live" in latest(staff.post(f"{JOBS}start/", {"kind": "rebuild"}, follow=True))
    assert staff.get(f"{JOBS}progress/").status_code == 200


@pytest.mark.parametrize("screen", ["overview", "sitemap", "evaluation", "job"])
def test_screen_follows_a_running_job(staff_who_may, screen):
    run("recommender_rebuild")
    rebuilding = Run(Job.objects.create(kind="rebuild"))
    rebuilding.claim()
    rebuilding("Fitting clusters", 0, None)
    staff = staff_who_may(f"view_{screen}")
    progress = LexborHTMLParser(staff.get(f"{ADMIN}{screen}/").text).css_first("#kijk-progress")
    assert "Looking for typical paths" in progress.text()
    assert progress.attributes["data-screen"] == f"{ADMIN}{screen}/"
    rebuilding.finish("Done.")
    answer = staff.get(progress.attributes["data-progress"])
    assert (answer.status_code, answer.text.strip()) == (200, "")

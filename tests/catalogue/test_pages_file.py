import gzip

import pytest
from django.core.management import CommandError

from recommender_app import recommend
from recommender_app.models import Page
from tests.helpers import run, write_pages

pytestmark = pytest.mark.django_db
GOOD = '{"url": "/a/", "title": "A"}\n'


def test_gzip_bom_crlf_and_empty_lines(tmp_path):
    path = tmp_path / "pages.jsonl.gz"
    path.write_bytes(
        gzip.compress('\ufeff{"url": "/é/", "title": "É\\u0000", "text": null}\r\n\r\n'.encode())
    )
    run("recommender_import", "--pages", path)
    assert list(Page.objects.values_list("path", "title")) == [("/%C3%A9/", "É")]


def test_second_import_changes_only_what_differs(tmp_path):
    run("recommender_import", "--pages", write_pages(tmp_path / "p", ["/a/", "/A/"]))
    output = run(
        "recommender_import", "--pages", write_pages(tmp_path / "p", ["/a/", {"url": "/A/", "text": "x"}])
    )
    assert "2 pages, of which 1 are new or changed" in output


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not one JSON object"),
        ("[1]", "one JSON object"),
        ('{"url": "/b/"}', "title"),
        ('{"url": "b", "title": "B"}', "starts with /"),
        ('{"url": "/b/", "title": "B", "links": "/a/"}', "links"),
    ],
)
def test_bad_line_is_named_and_nothing_is_stored(tmp_path, line, cause):
    (tmp_path / "p").write_text(GOOD + line)
    with pytest.raises(CommandError, match=f"line 2: .*{cause}"):
        run("recommender_import", "--pages", tmp_path / "p")
    assert not Page.objects.exists()


def test_pages_from_before_sites_was_set_join_the_first_site(learn, configure):
    learn(["/a/", "/b/"])
    configure(SITES=["https://www.example.org"])
    run("recommender_rebuild")
    assert [tip.url for tip in recommend(["https://www.example.org/a/"])] == ["/b/"]

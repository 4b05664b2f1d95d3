import gzip

import pytest

from demo_site.folder import FolderError, load_folder


def test_home_starts_with_the_most_linked_page(folder):
    home = load_folder(folder).home
    assert (home.title, home.language, home.links[0]) == ("Baltic", "en", "/wiki/Finland/")


def test_links_to_missing_pages_are_dropped(folder):
    site = load_folder(folder)
    assert [page.title for page in site.find(site.pages["/wiki/Åland/"].links)] == ["Finland"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"not gzip", "Can't read"),
        (gzip.compress(b""), "holds no pages"),
        (gzip.compress(b'{"url": "/a/", "title": "A"}\n{"url": "/b/"}'), "line 2"),
        (gzip.compress(b'{"url": "a", "title": "A"}'), "starts with a slash"),
    ],
    ids=["not gzip", "empty", "no title", "not a path"],
)
def test_bad_pages_file_is_explained(folder, content, message):
    (folder / "pages.jsonl.gz").write_bytes(content)
    with pytest.raises(FolderError, match=message):
        load_folder(folder)

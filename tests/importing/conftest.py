import pytest

from tests.helpers import run, write_pages
from tests.importing.logs import PAGES


@pytest.fixture
def feed(db, tmp_path):
    """Imports each text as a file, in one command."""

    def feed(*texts, options=()):
        paths = [tmp_path / f"access.log.{number}" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return run("recommender_import", *paths, *options)

    return feed


@pytest.fixture
def catalogue(db, tmp_path):
    run("recommender_import", "--pages", write_pages(tmp_path / "pages.jsonl", PAGES))

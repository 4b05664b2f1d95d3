"""Django projects of several sizes, each used through a process of its own."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django
from django.core.management import call_command
from django.db.models import Value
from django.db.models.functions import Concat, Left

from benchmarks.generated import GeneratedSite
from benchmarks.postgresql import execute, scratch_database

Caller = Callable[..., Any]


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: str = "benchmarks.settings"
    postgresql: str = ""  # the database's name; SQLite if empty
    is_pooled: bool = False

    @property
    def environment(self) -> dict[str, str]:
        return {
            "BENCH_FOLDER": str(self.folder),
            "BENCH_POSTGRESQL": self.postgresql,
            "BENCH_POOL": "1" if self.is_pooled else "",
            "DJANGO_SETTINGS_MODULE": self.settings,
        }

    @contextmanager
    def process(self) -> Iterator[Caller]:
        """Gives a function that calls a function in a fresh process, in which this project is set up."""
        with ProcessPoolExecutor(1, get_context("spawn"), _set_up, (self.environment,)) as pool:
            yield lambda function, *arguments: pool.submit(function, *arguments).result()


@dataclass(frozen=True)
class Projects:
    folder: Path
    real_site: Path | None
    postgresql: str = ""

    def medium(self) -> Project:
        if self.real_site:
            return self._made(self.real_site.name, _import_folder, self.real_site)
        return self.generated(4604, 250_000)

    @contextmanager
    def medium_on_postgresql(self) -> Iterator[Project]:
        with TemporaryDirectory() as folder, scratch_database() as name:
            project = replace(self, folder=Path(folder), postgresql=name).medium()
            execute("VACUUM ANALYZE", name)  # or autovacuum does it during the timing
            yield project

    def small(self) -> Project:
        return self.generated(60, 15_000)

    def both(self) -> dict[str, Project]:
        return {"60 pages": self.small(), "100,000 pages": self.large()}

    def large(self) -> Project:
        return self.generated(100_000, 10_000_000)

    def generated(self, pages: int, views: int) -> Project:
        return self._made(f"{pages} pages, {views} views", _generate, pages, views)

    def _made(self, name: str, fill: Callable[..., None], *arguments: Any) -> Project:
        project = Project(self.folder / name, postgresql=self.postgresql)
        if not (project.folder / "ready").exists():
            print(f"(making the site: {name})", flush=True)
            project.folder.mkdir(parents=True, exist_ok=True)
            with project.process() as call:
                call(command, "migrate")
                call(fill, *arguments)
                call(_add_cards)
                call(command, "recommender_rebuild")
            (project.folder / "ready").touch()
        return project


def command(*arguments: object) -> None:
    call_command(*map(str, arguments), verbosity=0)


def _set_up(environment: dict[str, str]) -> None:
    os.environ.update(environment)
    django.setup()


def _import_folder(site: Path) -> None:
    command("recommender_import", "--pages", site / "pages.jsonl.gz")
    command("recommender_import", site / "train.csv.gz")


def _add_cards() -> None:
    from recommender_app.models import Page

    Page.objects.update(summary=Left("text", 160), image=Concat("path", Value(".jpg")), date=date.today())
    Page.objects.filter(section="").update(section=Left("title", 1))


def _generate(pages: int, views: int) -> None:
    from recommender_app.importing.views import FoundViews, store_rows
    from recommender_app.progress import silent

    site, path = GeneratedSite(pages), Path(os.environ["BENCH_FOLDER"]) / "pages.jsonl"
    site.write_pages(path)
    command("recommender_import", "--pages", path)
    sessions, times, visited = site.views(views)
    store_rows(FoundViews(sessions, times, visited + 1).rows(), silent)  # ids follow the file's order

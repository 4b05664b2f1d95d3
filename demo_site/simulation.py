"""Made-up visitors for the Dutch site, so that the box has something to learn from."""

import csv
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

from demo_site.pages import Site, read_content

WEEKS = 6
SESSIONS = 4000
HREF = re.compile(r'href="([^"]+)"')
T = TypeVar("T")


class View(NamedTuple):
    session: int
    time: datetime
    url: str


def simulate(site: Site, end: datetime, sessions: int = SESSIONS, seed: int = 1) -> Iterator[View]:
    """Sessions spread over the weeks before `end`, each by a visitor with one concern."""
    random = Random(seed)
    concerns: list[list[str]] = list(read_content("concerns").values())
    for session in range(sessions):
        concern = _favouring_first(random, concerns)
        urls = _route(random, site, concern)
        stays = [timedelta(seconds=_stay(random, url in concern)) for url in urls]
        time = end - timedelta(weeks=WEEKS) * random.random() - sum(stays, timedelta())
        for url, stay in zip(urls, stays, strict=True):
            yield View(session, time, url)
            time += stay


def write_csv(views: Iterable[View], file: Path) -> None:
    # Renamed when whole, so that an interrupted run leaves no half file for the next to trust.
    draft = file.with_suffix(".part")
    with draft.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(View._fields)
        writer.writerows((view.session, view.time.isoformat(timespec="seconds"), view.url) for view in views)
    draft.replace(file)


def _route(random: Random, site: Site, concern: list[str]) -> list[str]:
    first = _favouring_first(random, concern)
    index = f"/{first.split('/')[1]}/"
    # Half arrive from a search engine; the others come down through the menu.
    route = random.choice([[first], [first], [index, first], ["/", index, first]])
    while random.random() < 0.75:
        strays = random.random() < 0.15
        wanted = HREF.findall(site.pages[route[-1]].html) if strays else concern
        unread = [url for url in wanted if url not in route]
        if not unread:
            break
        route.append(_favouring_first(random, unread))
    return route


def _stay(random: Random, interested: bool) -> int:
    return random.randint(40, 180) if interested else random.randint(5, 30)


def _favouring_first(random: Random, options: list[T]) -> T:
    return random.choices(options, weights=[1 / (rank + 2) for rank in range(len(options))])[0]

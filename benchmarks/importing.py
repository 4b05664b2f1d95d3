"""Importing a Combined log into SQLite: the whole command, writes included."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.generated import GeneratedSite
from benchmarks.generated_log import PAGES, GeneratedLog
from benchmarks.projects import Project, Projects
from benchmarks.table import row

SPEED_LINES, MEMORY_LINES = 1_000_000, 10_000_000
SPEED_ROUNDS = 3
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(projects: Projects) -> None:
    if not shutil.which("goaccess"):
        print("  GoAccess is not installed, so these figures have no peer.")
    ours, theirs = measure(projects.folder, SPEED_LINES, SPEED_ROUNDS)
    their_speed = SPEED_LINES / theirs.seconds if theirs else None
    _show(f"Speed, {SPEED_LINES:,} lines", SPEED_LINES / ours.seconds, their_speed, "lines/s")
    ours, theirs = measure(projects.folder, MEMORY_LINES, 1)
    _show(f"Peak memory, {MEMORY_LINES:,} lines", ours.megabytes, theirs.megabytes if theirs else None, "MB")


def measure(folder: Path, lines: int, rounds: int) -> tuple[Cost, Cost | None]:
    """The fastest round of ours, and of GoAccess if it is installed."""
    log = _log(folder, lines)
    costs = [(_import(log), _goaccess(log)) for _ in range(rounds)]
    return min(ours for ours, _ in costs), min((theirs for _, theirs in costs if theirs), default=None)


def _show(work: str, ours: float, theirs: float | None, unit: str) -> None:
    if theirs:
        row(work, ours, "GoAccess", theirs, unit)
    else:
        print(f"  {work:46}{ours:,.0f} {unit}", flush=True)


def _log(folder: Path, lines: int) -> Path:
    log = folder / f"{lines} lines.log"
    if not log.exists():
        print(f"(making the log: {lines:,} lines)", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        GeneratedLog().write(log.with_suffix(".part"), lines)
        log.with_suffix(".part").rename(log)
    return log


def _import(log: Path) -> Cost:
    with tempfile.TemporaryDirectory(dir=log.parent) as scratch:
        pages, environment = Path(scratch) / "pages.jsonl", Project(Path(scratch)).environment
        GeneratedSite(PAGES).write_pages(pages)
        django = (sys.executable, "-m", "django")
        _cost(environment, *django, "migrate")
        _cost(environment, *django, "recommender_import", "--pages", pages)
        return _cost(environment, *django, "recommender_import", log)


def _goaccess(log: Path) -> Cost | None:
    if not shutil.which("goaccess"):
        return None
    return _cost(
        {}, "goaccess", log, "--log-format=COMBINED", "--no-progress", "-o", log.with_suffix(".json")
    )


def _cost(environment: dict[str, str], *command: str | Path) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(time.perf_counter() - started, usage.ru_maxrss * RSS_UNIT / 1e6)

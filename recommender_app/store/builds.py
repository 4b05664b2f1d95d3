"""Models live in the database. One host's workers share each through a memory-mapped file."""

import mmap
import os
import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from recommender_app.conf import conf
from recommender_app.engine.model import Model
from recommender_app.engine.storage import pack, unpack
from recommender_app.models import Blob, Build, State, database, publish_change

BUILDS_KEPT = 3
STALE_FILE_SECONDS = 3600


def save(model: Model, version: int, views: int, objection: str, missing_links: Sequence[Any]) -> Build:
    """Store a model without putting it live."""
    blob, ids = Blob.write(pack(model)), model.pages.ids
    return Build.objects.create(
        blob=blob,
        version=version,
        pages=len(ids),
        views=views,
        last_page=ids.item(-1),
        objection=objection,
        missing_links=missing_links,
    )


def put_live(build: Build) -> None:
    with publish_change() as state:
        state.live = build
        state.last_settled_page = state.last_settled_page or build.last_page


def remove_old_builds() -> None:
    """Also removes what a rebuild that died left behind, so only the running rebuild may call this."""
    newest = Build.objects.using(database()).order_by("-pk").values_list("pk", flat=True)[:BUILDS_KEPT]
    Build.objects.exclude(pk__in=[*newest, State.read().live_id or 0]).delete()
    for blob in Blob.objects.using(database()).filter(job=None, build=None):
        blob.remove()


def load(build: Build) -> Model:
    blob = Blob.objects.using(database()).get(pk=build.blob_id)
    path = _private_directory() / f"{blob.digest}.model"
    if not path.exists():
        _download(blob, path)
        _remove_stale_files(path)
    with path.open("rb") as file:
        return unpack(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), Model)


def _download(blob: Blob, path: Path) -> None:
    descriptor, partial = tempfile.mkstemp(".model", "partial-", path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.writelines(blob.read())
            file.flush()
            os.fsync(descriptor)
        # If another worker was quicker, its file stays, so that all map the same memory.
        with suppress(FileExistsError):
            os.link(partial, path)
    finally:
        os.unlink(partial)


def _private_directory() -> Path:
    user = os.getuid() if hasattr(os, "getuid") else None
    directory = Path(conf().MODEL_DIR or tempfile.gettempdir()) / f"kijkook-{user}"
    directory.mkdir(0o700, parents=True, exist_ok=True)
    status = directory.lstat()
    if user is not None and (
        status.st_uid != user or status.st_mode != stat.S_IFDIR | status.st_mode & 0o7700
    ):
        raise PermissionError(f"{directory} must be a folder that only this user can open. See MODEL_DIR.")
    return directory


def _remove_stale_files(newest: Path) -> None:
    # By the folder's own clock, which on a network mount may differ from this host's.
    stale = newest.stat().st_mtime - STALE_FILE_SECONDS
    # A worker that still maps a removed file keeps its memory.
    for path in newest.parent.glob("*.model"):
        with suppress(OSError):
            if path.stat().st_mtime < stale:
                path.unlink()

"""Models live in the database. One host's workers share each through a memory-mapped file."""

import mmap
import os
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from recommender_app.conf import conf
from recommender_app.engine.model import Model
from recommender_app.engine.packing import pack, unpack
from recommender_app.models import Build, BuildChunk, State, announcing, database

CHUNK_BYTES = 2 * 2**20
BUILDS_KEPT = 3
STALE_FILE_SECONDS = 3600


def save(model: Model, version: int, views: int, objection: str = "") -> Build:
    """Store a model without putting it live. Each chunk commits by itself, so no lock is held for long."""
    ids = model.pages.ids
    build = Build.objects.create(
        version=version, pages=len(ids), views=views, last_page=ids.item(-1), objection=objection
    )
    digest = sha256()
    for chunk in _chunks(model):
        digest.update(chunk)
        BuildChunk.objects.create(build=build, data=chunk)
    build.digest = digest.hexdigest()
    build.save(update_fields=["digest"])
    return build


def put_live(build: Build) -> None:
    with announcing() as state:
        state.live = build
        state.last_settled_page = state.last_settled_page or build.last_page


def remove_old_builds() -> None:
    finished = Build.objects.using(database()).exclude(digest="").order_by("-pk")
    oldest_kept = min(finished.values_list("pk", flat=True)[:BUILDS_KEPT])
    for old in Build.objects.filter(pk__lt=oldest_kept).exclude(pk=State.read().live_id or 0):
        for chunk_id in old.chunks.values_list("pk", flat=True):
            BuildChunk.objects.filter(pk=chunk_id).delete()
        old.delete()


def load(build: Build) -> Model:
    path = _private_directory() / f"{build.digest}.model"
    if not path.exists():
        _download(build, path)
        _remove_stale_files(path.parent)
    with path.open("rb") as file:
        return unpack(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _chunks(model: Model) -> Iterator[bytes]:
    pending = bytearray()
    for piece in pack(model):
        for start in range(0, len(piece), CHUNK_BYTES):
            pending += piece[start : start + CHUNK_BYTES]
            if len(pending) >= CHUNK_BYTES:
                yield bytes(pending[:CHUNK_BYTES])
                del pending[:CHUNK_BYTES]
    yield bytes(pending)


def _download(build: Build, path: Path) -> None:
    chunks = BuildChunk.objects.using(database()).filter(build=build).order_by("pk")
    digest = sha256()
    descriptor, partial = tempfile.mkstemp(".model", "partial-", path.parent)
    try:
        with open(descriptor, "wb") as file:
            for chunk_id in list(chunks.values_list("pk", flat=True)):
                data = chunks.get(pk=chunk_id).data
                digest.update(data)
                file.write(data)
            file.flush()
            os.fsync(descriptor)
        if digest.hexdigest() != build.digest:
            raise ValueError(f"The stored {build} is damaged. Run recommender_rebuild.")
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


def _remove_stale_files(directory: Path) -> None:
    # A worker that still maps a removed file keeps its memory.
    for path in directory.glob("*.model"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > STALE_FILE_SECONDS:
                path.unlink()

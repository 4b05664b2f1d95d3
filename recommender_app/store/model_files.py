"""Each host copies a model to one file, which its processes map into memory and so share."""

import errno
import mmap
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from hashlib import file_digest
from math import inf
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from recommender_app.engine.amending import Amendment, amended
from recommender_app.engine.arrays import Bools
from recommender_app.engine.model import Model
from recommender_app.engine.storage import FORMAT, unpack
from recommender_app.models import Blob, Build, database
from recommender_app.models.blobs import Damaged
from recommender_app.store.folder import HostLock, private_folder
from recommender_app.store.groups import editions_of
from recommender_app.store.path_index import PathIndex

REMEMBERED = 10_000  # pages or addresses in each of a worker's caches
STALE_SECONDS = 3600


class Loaded:
    """A model in this process, with what was worked out from it."""

    def __init__(self, model: Model, memory: mmap.mmap) -> None:
        self.model, self._memory, pages = model, memory, model.pages
        self.card = lru_cache(REMEMBERED)(pages.card)
        self.editions = editions_of(pages)
        self._amendments: Sequence[Amendment] = []
        self.built_paths = PathIndex(model.built.pages.paths, pages.by_path)
        self._amended_pages: list[int] = []
        self._amended_paths = PathIndex.of([])

    def amended(self, amendments: Sequence[Amendment]) -> "Loaded":
        """The model as it was built, with these amendments."""
        if amendments == self._amendments:
            return self
        loaded = Loaded(
            amended(replace(self.model.built, arrays=self.model.arrays), amendments), self._memory
        )
        loaded._amendments, loaded.built_paths = amendments, self.built_paths
        loaded._amended_pages = loaded.model.pages.indexes_of([one.id for one in amendments])
        loaded._amended_paths = PathIndex.of([one.card.url for one in amendments])
        return loaded

    def matching(self, pattern: str) -> Bools:
        found = self.built_paths.matching(pattern)
        if self._amendments:
            found = np.append(found, np.zeros(len(self.model.pages) - len(found), bool))
            found[self._amended_pages] = self._amended_paths.matching(pattern)
        return found

    @property
    def is_whole(self) -> bool:
        """Reading past the end of a mapped file that was cut short would kill the process."""
        return self._memory.size() == len(self._memory)


class ModelFile(NamedTuple):
    build: int
    version: int  # of the catalogue that it was built from
    digest: str
    size: int

    @classmethod
    def of(cls, build_id: int | None) -> Self | None:
        """None if the build is gone, or has a format that this release does not read."""
        builds = Build.objects.using(database()).select_related("blob").defer("missing_links")
        if build_id and (build := builds.filter(pk=build_id, format=FORMAT).first()):
            return cls(build.pk, build.version, build.blob.digest, sum(build.blob.chunk_sizes().values()))
        return None

    @property
    def path(self) -> Path:
        return private_folder() / f"{self.digest}.model"

    @property
    def is_whole(self) -> bool:
        try:
            return self.path.stat().st_size == self.size
        except OSError:
            return False

    def open(self) -> Loaded:
        with self.path.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return Loaded(unpack(memory, Model), memory)

    def copy(self, seconds: float = inf) -> bool:
        """Whether the file is complete. If time runs out, any process can go on where this one stopped."""
        if self.is_whole:
            return True
        with HostLock("model").held(seconds) as is_our_turn:
            if is_our_turn and not self.is_whole:
                self._copy_until(time.monotonic() + seconds)
        return self.is_whole

    def _copy_until(self, deadline: float) -> None:
        partial = self.path.with_suffix(".partial")
        try:
            self.path.unlink(missing_ok=True)
            partial.touch(0o600)
            _remove_stale_files(partial)
            if self._append_chunks(partial, deadline):
                self._verify(partial)
                partial.replace(self.path)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise OSError(
                f"The model of {self.size / 2**20:,.1f} MB cannot be copied to {partial.parent}: "
                f"{error.strerror}. Make room there, or set MODEL_DIR to another folder."
            ) from error

    def _append_chunks(self, partial: Path, deadline: float) -> bool:
        blob, start = Blob.objects.using(database()).get(build=self.build), partial.stat().st_size
        # Without this check, each attempt would fill the disk for the site as well.
        if shutil.disk_usage(partial.parent).free < self.size - start:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        with partial.open("ab") as file:
            for chunk in blob.read_from(start):
                file.write(chunk)
                if time.monotonic() > deadline and file.tell() < self.size:
                    return False
            file.flush()
            os.fsync(file.fileno())
        return True

    def _verify(self, partial: Path) -> None:
        with partial.open("rb") as file:
            digest = file_digest(file, "sha256").hexdigest()
        if digest != self.digest:
            partial.unlink()
            raise Damaged(f"Model {self.build} is damaged in the database.")


def _remove_stale_files(newest: Path) -> None:
    """Spares the latest model, which is in use until the new one is complete."""
    # By the folder's own clock, which on a network mount may differ from this host's.
    stale = newest.stat().st_mtime - STALE_SECONDS
    models = sorted(newest.parent.glob("*.model"), key=os.path.getmtime)
    unwanted = [path for path in models[:-1] if path.stat().st_mtime < stale]
    for path in {*unwanted, *newest.parent.glob("*.partial")} - {newest}:
        with suppress(OSError):  # Windows keeps a file that is mapped
            path.unlink()

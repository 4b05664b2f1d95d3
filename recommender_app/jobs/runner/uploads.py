"""Uploaded files wait in the database, where a worker on any host finds them.

A log holds addresses of visitors, and a database keeps deleted rows in its journal and backups. So each
upload is masked with a key that only the message to the worker carries.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import shake_256
from pathlib import Path

import numpy as np
from django.core.files import File
from django.utils.text import get_valid_filename

from recommender_app.models import Blob, Job, database
from recommender_app.models.blobs import CHUNK_BYTES, in_chunks
from recommender_app.progress import JobError


def store(job: Job, files: Iterable["File[bytes]"], key: str) -> None:
    for number, file in enumerate(files, 1):
        name = get_valid_filename(f"{number}-{(file.name or '')[-60:]}")
        Blob.write(_masked(in_chunks(file.chunks(CHUNK_BYTES)), key + name), job=job, name=name)


@contextmanager
def restored(job: Job, key: str) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for blob in Blob.objects.using(database()).filter(job=job).order_by("pk"):
            paths.append(Path(folder, blob.name))
            with paths[-1].open("wb") as file:
                file.writelines(_masked(blob.read(), key + blob.name))
        try:
            yield paths
        except JobError as error:
            raise JobError(str(error).replace(folder + os.sep, "")) from error


def _masked(chunks: Iterable[bytes | memoryview], key: str) -> Iterator[bytes]:
    """Its own inverse."""
    for number, chunk in enumerate(chunks):
        mask = shake_256(f"{key} {number}".encode()).digest(len(chunk))
        yield (np.frombuffer(chunk, np.uint8) ^ np.frombuffer(mask, np.uint8)).tobytes()

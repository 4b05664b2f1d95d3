"""Uploaded files wait in the database, where a worker on any host finds them.

A log holds addresses of visitors, and a database keeps deleted rows in its journal and backups. So each
upload is encrypted with a key that only the message to the worker carries.
"""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from django.core.files import File

from recommender_app.models import Blob, Job, database
from recommender_app.models.blobs import CHUNK_BYTES, in_chunks
from recommender_app.progress import JobError
from recommender_app.words import either
from recommender_app.words import words as _


def new_key() -> str:
    return Fernet.generate_key().decode()


def store(job: Job, files: Iterable["File[bytes]"], key: str) -> None:
    for file in files:
        name = re.sub(r"[^\w.-]|^\.", "_", (file.name or "file")[-60:])
        Blob.write(_encrypted(in_chunks(file.chunks(CHUNK_BYTES)), key), job=job, name=name)


@contextmanager
def restored(job: Job, key: str) -> Iterator[list[Path]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for blob in Blob.objects.using(database()).filter(job=job).order_by("pk"):
            paths.append(Path(folder, str(blob.pk), blob.name))  # two uploads may have one name
            paths[-1].parent.mkdir()
            with paths[-1].open("wb") as file:
                file.writelines(_decrypted(blob.read(), key))
        try:
            yield paths
        except JobError as error:
            without_folders = re.sub(re.escape(folder) + r"\W\d+\W", "", str(error))
            raise JobError(either(without_folders, str(error))) from error


def _encrypted(pieces: Iterable[bytes], key: str) -> Iterator[bytes]:
    """A line for each piece, since Fernet holds a whole message in memory."""
    return (Fernet(key).encrypt(piece) + b"\n" for piece in pieces)


def _decrypted(chunks: Iterable[bytes | memoryview], key: str) -> Iterator[bytes]:
    unfinished = b""
    try:
        fernet = Fernet(key)
        for chunk in chunks:
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            yield from map(fernet.decrypt, lines)
    except (InvalidToken, ValueError) as error:
        raise JobError(_("The uploaded file cannot be read any more. Upload it again.")) from error

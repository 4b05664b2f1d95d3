from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

from django.db import models
from django.db.models.functions import Length

from recommender_app.models.jobs import Job

CHUNK_BYTES = 2 * 2**20


class Damaged(ValueError):
    """The stored bytes are not those that were written."""


class Blob(models.Model):
    """Bytes that every host can reach. Each chunk commits by itself, so no lock is held for long."""

    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="blobs")  # for its working files
    name = models.CharField(max_length=255, blank=True)
    digest = models.CharField(max_length=64, blank=True)  # SHA-256; empty until all chunks are stored

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"blob {self.pk}"

    @classmethod
    def write(cls, pieces: Iterable[bytes | memoryview], **fields: Any) -> "Blob":
        blob, digest = cls.objects.create(**fields), sha256()
        for data in in_chunks(pieces):
            digest.update(data)
            Chunk.objects.create(blob=blob, data=data)
        blob.digest = digest.hexdigest()
        blob.save(update_fields=["digest"])
        return blob

    def read(self) -> Iterator[bytes | memoryview]:
        """The chunks. After the last, raises Damaged if they are not what was written."""
        digest = sha256()
        for data in self.read_from(0):
            digest.update(data)
            yield data
        if digest.hexdigest() != self.digest:
            raise Damaged("The stored data is damaged.")

    def read_from(self, offset: int) -> Iterator[bytes | memoryview]:
        """The bytes after `offset`, a chunk at a time and unchecked."""
        for chunk_id, size in self.chunk_sizes().items():
            if offset < size:
                for data in self._chunks().filter(pk=chunk_id).values_list("data", flat=True):
                    yield data[offset:]
            offset = max(offset - size, 0)

    def chunk_sizes(self) -> dict[int, int]:
        """By the chunk's id, in their order."""
        return dict(self._chunks().values_list("pk", Length("data")))

    def remove(self) -> None:
        for chunk_id in list(self._chunks().values_list("pk", flat=True)):
            Chunk.objects.filter(pk=chunk_id).delete()
        self.delete()

    def _chunks(self) -> "models.QuerySet[Chunk]":
        return Chunk.objects.using(self._state.db).filter(blob=self).order_by("pk")


class Chunk(models.Model):
    """A piece of a blob, in the order of the ids. Databases limit the size of one value."""

    id = models.BigAutoField(primary_key=True)
    blob = models.ForeignKey(Blob, models.CASCADE, related_name="+")
    data = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"chunk of blob {self.blob_id}"


def in_chunks(pieces: Iterable[bytes | memoryview]) -> Iterator[bytes]:
    pending = bytearray()
    for piece in pieces:
        for start in range(0, len(piece), CHUNK_BYTES):
            pending += piece[start : start + CHUNK_BYTES]
            if len(pending) >= CHUNK_BYTES:
                yield bytes(pending[:CHUNK_BYTES])
                del pending[:CHUNK_BYTES]
    yield bytes(pending)

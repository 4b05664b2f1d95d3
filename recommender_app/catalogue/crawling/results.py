"""What a crawl has found, before any of it is stored."""

import pickle
from os import SEEK_END
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from recommender_app.catalogue.addresses import Address
from recommender_app.models import Status

IN_MEMORY = 2**21  # bytes; the few pages of a check need no file


class Look(NamedTuple):
    """Enough of a page to tell whether it has changed, and whether it is the same as another."""

    title: int = 0  # a hash
    fingerprint: int = 0
    text_length: int = 0


class Result(NamedTuple):
    address: Address
    status: Status | None  # None if there was no answer
    look: Look | None = None
    target: Address | None = None
    for_good: bool = True
    to_https: bool = False
    # Places on the shelf. None where the page was not downloaded, so that what is stored still holds.
    reading: int | None = None
    leads: int | None = None


class Shelf:
    """Keeps bulky things in a temporary file. The readings of a large site would take gigabytes."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115  (see `close`)

    def put(self, thing: object) -> int:
        place = self._file.seek(0, SEEK_END)
        self._file.write(pickle.dumps(thing, pickle.HIGHEST_PROTOCOL))
        return place

    def get(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)

    def close(self) -> None:
        self._file.close()

"""A rebuild in steps that run on different hosts. They meet in the job's blobs, and each may run twice."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from recommender_app.engine.arrays import Ints
from recommender_app.engine.data.site import Catalogue
from recommender_app.engine.storage import pack, unpack
from recommender_app.jobs.rebuild.build import Start, complete
from recommender_app.jobs.rebuild.shards import Plan, Tally, tally
from recommender_app.jobs.runner.lock import Run
from recommender_app.models import Blob, Job, database

T = TypeVar("T")


@dataclass(frozen=True)
class Shared:
    version: Ints
    catalogue: Catalogue
    plan: Ints


def shared_start(job: Job) -> Start | None:
    shared = _read(job, "start", Shared)
    return Start(shared.version.item(), shared.catalogue, Plan(*shared.plan.tolist())) if shared else None


def share(job: Job, start: Start) -> None:
    if not _blob(job, "start"):
        shared = Shared(np.array(start.version), start.catalogue, np.array(start.plan))
        Blob.write(pack(shared), job=job, name="start")


def count_shard(running: Run, shard: int) -> None:
    job, name = running.job, f"shard {shard}"
    if not _blob(job, name) and (start := shared_start(job)):
        running("Counting", shard, start.plan.shards)
        Blob.write(pack(tally(start.plan, shard, start.catalogue.pages.index_by_id)), job=job, name=name)


def gather(running: Run, start: Start, force: bool) -> str:
    return complete(start, running, force, lambda shard: _read(running.job, f"shard {shard}", Tally))


def _blob(job: Job, name: str) -> Blob | None:
    return Blob.objects.using(database()).filter(job=job, name=name).exclude(digest="").first()


def _read(job: Job, name: str, kind: type[T]) -> T | None:
    blob = _blob(job, name)
    return unpack(b"".join(blob.read()), kind) if blob else None

"""What the database says that a box needs. One process reads it, and leaves it in a file for the others."""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self
from uuid import uuid4

import numpy as np

from recommender_app.catalogue.addresses import address_hash
from recommender_app.engine.model import Addresses
from recommender_app.engine.storage import FORMAT
from recommender_app.models import Experiment, Page, State, Status, database
from recommender_app.store.amendments import Newer, read_newer
from recommender_app.store.folder import private_folder
from recommender_app.store.model_files import ModelFile
from recommender_app.store.rules import StoredRules

# During a deployment, two releases share the folder. Raise the 2 when the fields of Facts change.
PREFIX = f"facts-2-{FORMAT}-"
GONE = 0


class RunningExperiment(NamedTuple):
    id: int
    arms: list[str]
    arm_numbers: list[int]


@dataclass(frozen=True, eq=False)
class Facts:
    stamp: str
    version: int
    audience: str
    strategy: str
    experiment: RunningExperiment | None
    live_build: int | None
    model: ModelFile | None  # the one that this host serves from; an older one until the live one is copied
    rules: StoredRules
    changes: Addresses  # those whose status changed since that model was built; their id may be GONE
    newer: list[Newer]  # public pages that came or changed since then

    @property
    def lacks_live_model(self) -> bool:
        return self.live_build != (self.model and self.model.build)

    def write(self) -> Path:
        """To a new file each time, since Windows cannot replace a file that is being read."""
        path, plain = private_folder() / f"{PREFIX}{uuid4().hex}.npz", vars(self) | {"changes": None}
        partial = path.with_name("facts-partial")
        for outdated in path.parent.glob("facts-*"):  # first, since a full disk may need their room
            with suppress(OSError):
                outdated.unlink()
        with partial.open("wb") as file:
            np.savez(file, plain=json.dumps(plain, default=str).encode(), **vars(self.changes))
        os.utime(partial, (0, 0))  # not to be trusted before `confirm`
        return partial.replace(path)

    @classmethod
    def from_file(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            plain = cls(**json.loads(arrays["plain"].item()))
            changes = Addresses(arrays["hashes"], arrays["ids"])
        return replace(
            plain,
            experiment=RunningExperiment(*plain.experiment) if plain.experiment else None,
            model=ModelFile(*plain.model) if plain.model else None,
            rules=StoredRules(*plain.rules),
            changes=changes,
            newer=list(map(Newer.from_plain, plain.newer)),
        )


def confirm(path: Path, moment: float) -> None:
    """A file's time says when its facts were last known to be true."""
    os.utime(path, (moment, moment))


def newest_file() -> tuple[float, Path] | None:
    """With the time at which it was last confirmed."""
    return max(((path.stat().st_mtime, path) for path in private_folder().glob(f"{PREFIX}*")), default=None)


def read_facts(previous: Facts | None) -> Facts:
    """If nothing changed, this takes one small query and returns `previous`."""
    state = State.read()
    is_current = previous and previous.stamp == state.stamp.hex and time.time() < previous.rules.lapse
    model = _model_to_serve(state, previous, bool(is_current))
    if previous and is_current and previous.model == model:
        return previous
    changes = _changes(state, model, previous)
    # Before the rules, which must cover them all.
    newer = read_newer(model, changes, _still_known(state, model, previous)) if model else []
    return Facts(
        stamp=state.stamp.hex,
        version=state.version,
        audience=state.audience,
        strategy=state.strategy,
        experiment=_running_experiment(state),
        live_build=state.live_id,
        model=model,
        rules=_rules(model, newer) if model else StoredRules(),
        changes=changes,
        newer=newer,
    )


def _model_to_serve(state: State, previous: Facts | None, is_current: bool) -> ModelFile | None:
    served = previous.model if previous and previous.model and previous.model.is_whole else None
    if served and is_current and served.build == state.live_id:
        return served
    if (live := ModelFile.of(state.live_id)) and live.is_whole:
        return live
    # After a restored backup, the older model's page ids may mean other pages.
    return served if live and served and served == ModelFile.of(served.build) else None


def _rules(model: ModelFile, newer: list[Newer]) -> StoredRules:
    """A changed page without an amendment is hidden too: the model's card for it is no longer public."""
    rules = StoredRules.read(model.version)
    changed = Page.objects.using(database()).filter(version__gt=model.version).values_list("pk", flat=True)
    outdated = set(changed) - {one.amendment.id for one in newer}
    return rules._replace(hidden=sorted(outdated.union(rules.hidden)))


def _running_experiment(state: State) -> RunningExperiment | None:
    if not state.experiment_id:
        return None
    experiment = Experiment.objects.using(database()).get(pk=state.experiment_id)
    return RunningExperiment(experiment.pk, experiment.arms, list(experiment.arm_numbers))


def _still_known(state: State, model: ModelFile, previous: Facts | None) -> list[Newer]:
    """Not those of the last version that was read, which may have been rolled back and used again."""
    if not previous or previous.model != model or previous.version >= state.version:
        return []
    return [one for one in previous.newer if one.version < previous.version]


def _changes(state: State, model: ModelFile | None, previous: Facts | None) -> Addresses:
    """Adds to those of `previous` where it can, since a first crawl changes every page."""
    since, known = model.version if model else -1, np.zeros((0, 2), np.int64)
    if previous and previous.model == model and previous.version < state.version:
        since = max(since, previous.version - 1)
        known = np.column_stack([previous.changes.hashes, previous.changes.ids])
    pages = Page.objects.using(database()).filter(version__gt=since)
    rows = pages.values_list("pk", "site", "key", "status", "alias_of")
    found = [
        (address_hash(site, key), _stands_for(page_id, status, alias_of))
        for page_id, site, key, status, alias_of in rows
    ]
    hashes, ids = np.concatenate([np.array(found, np.int64).reshape(-1, 2), known]).T
    hashes, newest = np.unique(hashes, return_index=True)
    return Addresses(hashes, ids[newest])


def _stands_for(page_id: int, status: str, alias_of: int | None) -> int:
    if status == Status.PUBLIC:
        return page_id
    return (alias_of or GONE) * (-1 if status == Status.REDIRECT else 1)

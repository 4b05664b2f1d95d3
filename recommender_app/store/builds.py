"""Models are stored in the database, which every host can reach."""

from collections.abc import Sequence
from typing import Any

from recommender_app.engine.model import Model
from recommender_app.engine.storage import FORMAT, pack
from recommender_app.models import Blob, Build, State, database, publish_change
from recommender_app.store.model_files import ModelFile
from recommender_app.words import stored_form

BUILDS_KEPT = 3


def save(
    model: Model, version: int, views: int, unseen_since: int, objection: str, missing_links: Sequence[Any]
) -> Build:
    """Store a model without putting it live."""
    blob, ids = Blob.write(pack(model)), model.pages.ids
    return Build.objects.create(
        blob=blob,
        format=FORMAT,
        version=version,
        pages=len(ids),
        views=views,
        unseen_since=unseen_since,
        last_page=ids.item(-1),
        objection=objection,
        objection_words=stored_form(objection),
        missing_links=missing_links,
    )


def put_live(build: Build, hold: bool = False) -> None:
    """A model that is held stays live through rebuilds."""
    with publish_change() as state:
        state.live, state.holds_model = build, hold
        state.last_settled_page = state.last_settled_page or build.last_page


def newest_sound() -> Build | None:
    """The model that would be live if none were held."""
    return Build.objects.using(database()).filter(format=FORMAT, objection="").order_by("-pk").first()


def remove_old_builds() -> None:
    """Also removes what a rebuild that died left behind, so only the running rebuild may call this."""
    readable = Build.objects.using(database()).filter(format=FORMAT)
    newest = readable.order_by("-pk").values_list("pk", flat=True)[:BUILDS_KEPT]
    Build.objects.exclude(pk__in=[*newest, State.read().live_id or 0]).delete()
    for blob in Blob.objects.using(database()).filter(job=None, build=None):
        blob.remove()


def load(build: Build) -> Model:
    """Raises ValueError if the stored model cannot be read, and OSError if this host has no room for it."""
    file = ModelFile.of(build.pk)
    if not file:
        raise ValueError(f"Model {build.pk} was made by another release.")
    file.copy()
    return file.open().model

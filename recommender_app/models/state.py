from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

from django.db import models, router, transaction
from django.dispatch import Signal
from django.utils.translation import gettext_lazy as _

from recommender_app.models.builds import Build
from recommender_app.models.comparisons import Experiment

changed = Signal()


class State(models.Model):
    """The one row that web workers poll."""

    class Audience(models.TextChoices):
        EVERYONE = "everyone", _("Everyone")
        PREVIEW = "preview", _("Preview browsers only")
        NOBODY = "nobody", _("Nobody")

    version = models.BigIntegerField(default=0)
    # A version number returns after a rollback or a restored backup. A stamp does not.
    stamp = models.UUIDField(default=uuid4)
    live = models.ForeignKey(Build, models.PROTECT, null=True, related_name="+")
    holds_model = models.BooleanField(default=False)  # whether rebuilds leave the live model in place
    last_settled_page = models.BigIntegerField(default=0)  # a higher id came after the first model
    audience = models.CharField(max_length=16, choices=Audience, default=Audience.EVERYONE)
    strategy = models.TextField(blank=True)  # chosen in the admin; it overrules the setting
    experiment = models.ForeignKey(Experiment, models.PROTECT, null=True, related_name="+")  # the running one
    wants_map = models.BooleanField(default=False)  # whether rebuilds finish slow strategies not in use
    last_look = models.FloatField(default=0)  # when a worker last looked for new pages

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"version {self.version}"

    @classmethod
    def read(cls) -> "State":
        return cls.objects.using(database()).filter(pk=1).first() or cls(pk=1, stamp=UUID(int=0))


def database() -> str:
    """The alias that holds our tables. Reads use it too, since a replica may lag."""
    return router.db_for_write(State)


@contextmanager
def publish_change() -> Iterator[State]:
    """A transaction whose changes reach every worker. One runs at a time, so versions commit in order."""
    with transaction.atomic(database()):
        state, _ = State.objects.select_for_update().get_or_create(pk=1)
        state.version += 1
        state.stamp = uuid4()
        yield state
        state.save()
        transaction.on_commit(lambda: changed.send(State), database())
    changed.send(State)  # for a caller that is inside a transaction of its own

from django.db import models

from recommender_app.models.blobs import Blob
from recommender_app.words import translated


class Build(models.Model):
    """A stored model."""

    created = models.DateTimeField(auto_now_add=True)
    blob = models.OneToOneField(Blob, models.CASCADE)
    format = models.IntegerField(db_default=1)  # `engine.storage.FORMAT` of the release that made it
    version = models.BigIntegerField()  # State.version when the catalogue was read
    pages = models.IntegerField()
    views = models.BigIntegerField()
    unseen_since = models.BigIntegerField(default=0)  # see `jobs.rebuild.holding_out`
    last_page = models.BigIntegerField()  # the highest page id
    missing_links = models.JSONField(default=list)  # `MissingLink`s, with page ids
    objection = models.TextField(blank=True)  # why the rebuild did not put it live
    objection_words = models.JSONField(null=True)  # the same in the stored form of `words.Words`

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"model {self.pk}"

    @property
    def translated_objection(self) -> str:
        return self.objection if self.objection_words is None else translated(self.objection_words)

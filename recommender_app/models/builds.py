from django.db import models


class Build(models.Model):
    """A stored model."""

    created = models.DateTimeField(auto_now_add=True)
    # The SHA-256 of the chunks. Empty until all of them are stored.
    digest = models.CharField(max_length=64, blank=True)
    version = models.BigIntegerField()  # State.version when the catalogue was read
    pages = models.IntegerField()
    views = models.BigIntegerField()
    last_page = models.BigIntegerField()  # the highest page id
    objection = models.TextField(blank=True)  # why the rebuild did not put it live

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"model {self.pk}"


class BuildChunk(models.Model):
    """A piece of a model's bytes, in the order of the ids. Databases limit the size of one value."""

    build = models.ForeignKey(Build, models.CASCADE, related_name="chunks")
    data = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"chunk of model {self.build_id}"

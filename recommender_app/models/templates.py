from django.db import models


class Template(models.Model):
    """What the pages of one site share. It holds hashes, so that no word outlives its page."""

    site = models.CharField(max_length=255, unique=True)
    shared = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.site

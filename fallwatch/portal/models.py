from django.db import models


class KeyMark(models.Model):
    """A digest of the installation's keys, by which a node knows that it has the same as the others. One row."""

    digest = models.CharField(max_length=64)

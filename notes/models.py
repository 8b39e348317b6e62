"""Every table and every index over jots leads with the owner, so no account pays for another's rows."""

import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.db.models import Q

from notes.refs import format_id


class Notebook(models.Model):
    """An account's counters. Every write holds this row's lock, so `clock` ticks in commit order."""

    owner = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    last_number = models.IntegerField(db_default=0)
    clock = models.BigIntegerField(db_default=0)
    # What the quota counts: trash and revisions too.
    stored_jots = models.IntegerField(db_default=0)
    stored_bytes = models.BigIntegerField(db_default=0)
    # The model that made the account's vectors, and its place in the embedding queue (null: no work).
    model = models.TextField()
    embed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["embed_at"], name="notebook_queue", condition=Q(embed_at__isnull=False))
        ]


class OfJot(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, related_name="+")
    number = models.IntegerField()

    class Meta:
        abstract = True

    @property
    def ref(self) -> str:
        return format_id(self.number)


class Jot(OfJot):
    pk = models.CompositePrimaryKey("owner_id", "number")
    uuid = models.UUIDField(default=uuid.uuid4)
    title = models.TextField()
    body = models.TextField()
    tags = ArrayField(models.TextField(), default=list)
    repo = models.TextField(default="")
    # Imported front matter that jotnow has no field for, kept for the export.
    front_matter = models.TextField(default="")
    # The key or app that saved it, and the one that last changed it.
    source = models.TextField(default="")
    edited_by = models.TextField(default="")
    revision = models.IntegerField(default=1)
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    trashed_at = models.DateTimeField(null=True)
    # Deleting for good leaves an empty row, so that the number is not reused and cursors see the deletion.
    purged = models.BooleanField(default=False)
    # Finds repeats.
    digest = models.BigIntegerField(default=0)
    # Its text and its revisions'.
    stored_bytes = models.BigIntegerField(default=0)
    # The body's size in o200k_base tokens.
    tokens = models.IntegerField(default=0)
    # The notebook's clock when it was added, last changed, and last changed or embedded.
    added_tick = models.BigIntegerField(default=0)
    changed_tick = models.BigIntegerField(default=0)
    indexed_tick = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "uuid"], name="jot_uuid")]
        indexes = [
            models.Index(
                fields=["owner", "updated_at", "number"], name="jot_recent", condition=Q(trashed_at=None)
            ),
            models.Index(
                fields=["owner", "trashed_at"],
                name="jot_trash",
                condition=Q(trashed_at__isnull=False, purged=False),
            ),
            models.Index(fields=["owner", "digest"], name="jot_digest"),
            models.Index(fields=["owner", "changed_tick"], name="jot_changed"),
            models.Index(fields=["owner", "indexed_tick", "number"], name="jot_indexed"),
        ]

    def as_revision(self) -> "Revision":
        names = ("owner_id", "number", "revision", "title", "body", "tags", "edited_by", "updated_at")
        return Revision(**{name: getattr(self, name) for name in names})


class Revision(OfJot):
    """A jot as it was before a change. The current version is the Jot itself."""

    pk = models.CompositePrimaryKey("owner_id", "number", "revision")
    revision = models.IntegerField()
    title = models.TextField()
    body = models.TextField()
    tags = ArrayField(models.TextField())
    edited_by = models.TextField()
    updated_at = models.DateTimeField()
    # When it was replaced, and the digest of the edit that did it, by which a retry is known.
    replaced_at = models.DateTimeField(null=True)
    edit_digest = models.BigIntegerField(null=True)


class Tagging(OfJot):
    """A tag on a live jot."""

    pk = models.CompositePrimaryKey("owner_id", "tag", "number")
    tag = models.TextField()
    is_repo = models.BooleanField()


class Link(OfJot):
    """A `[[j12]]` in a live jot."""

    pk = models.CompositePrimaryKey("owner_id", "target", "number")
    target = models.IntegerField()


class Passage(OfJot):
    """A searchable piece of a live jot. Position 0 is the title and tags; the rest cover the body."""

    pk = models.CompositePrimaryKey("owner_id", "number", "position")
    position = models.SmallIntegerField()
    section = models.IntegerField()
    start = models.IntegerField()
    stop = models.IntegerField()
    words = SearchVectorField()
    # One byte for each lexeme of `words`: how often it occurs.
    counts = models.BinaryField()
    # Of the text that the model reads; an edit keeps the vectors of passages whose digest it leaves alone.
    digest = models.BigIntegerField()
    vector = models.BinaryField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["owner", "number", "position"], name="passage_waiting", condition=Q(vector=None)
            )
        ]

"""Who is calling. A key, a token and a browser's login all become a Caller."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from django.conf import settings

from jotnow.accounts.models import User

DEMO_QUOTA_JOTS = 100
DEMO_QUOTA_BYTES = 2 * 1024 * 1024


@dataclass(frozen=True)
class Caller:
    owner_id: int
    # Recorded on what it writes: the name of the key or app, or "dashboard".
    source: str
    read_only: bool
    time_zone: str
    expires_at: datetime | None
    own_quota_jots: int | None
    own_quota_bytes: int | None

    @classmethod
    def for_user(cls, user: User, source: str, *, read_only: bool = False) -> "Caller":
        return cls(
            user.pk, source, read_only, user.time_zone, user.expires_at, user.quota_jots, user.quota_bytes
        )

    @property
    def is_demo(self) -> bool:
        return self.expires_at is not None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def quota_jots(self) -> int:
        default: int = DEMO_QUOTA_JOTS if self.is_demo else settings.QUOTA_JOTS
        return default if self.own_quota_jots is None else self.own_quota_jots

    @property
    def quota_bytes(self) -> int:
        default: int = DEMO_QUOTA_BYTES if self.is_demo else settings.QUOTA_BYTES
        return default if self.own_quota_bytes is None else self.own_quota_bytes

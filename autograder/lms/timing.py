"""What an LMS says about when work came in, and when it had to."""

from dataclasses import dataclass, fields, replace
from datetime import datetime, tzinfo
from typing import Any

from autograder.store.receipts import Receipt
from autograder.store.times import to_utc


@dataclass(frozen=True)
class Timing:
    time: datetime | None = None
    unread_time: str = ""
    due: datetime | None = None
    """The student's own due date, where it is not the class's."""
    extended_to: datetime | None = None
    unread_extension: str = ""
    marked_late: bool = False
    is_draft: bool = False


def of_group(timings: list[Timing]) -> Timing:
    """A group has the last of its members' times and extensions, and is a draft if all say so."""
    merged: dict[str, Any] = {
        each.name: max(filter(None, (getattr(t, each.name) for t in timings)), default=each.default)
        for each in fields(Timing)
    }
    return replace(Timing(**merged), is_draft=bool(timings) and all(t.is_draft for t in timings))


@dataclass
class Clock:
    """Writes a download's times on its receipts."""

    zone: tzinfo
    is_sure: bool
    """The zone was named for this download. Otherwise one that is named later may correct it."""
    has_assumed: bool = False

    def stamped(self, receipt: Receipt, timing: Timing) -> Receipt:
        """A timing with no time leaves the receipt's."""
        time = self._written(timing.time) or receipt.time
        return replace(
            receipt,
            time=time,
            stamp=time and to_utc(datetime.fromisoformat(time), self.zone).isoformat(),
            due=self._written(timing.due),
            extended_to=self._written(timing.extended_to),
            unread_time=timing.unread_time,
            unread_extension=timing.unread_extension,
            is_draft=timing.is_draft,
        )

    def _written(self, time: datetime | None) -> str:
        if time is None:
            return ""
        time = time.replace(tzinfo=self.zone) if self.is_sure else time
        self.has_assumed |= not time.tzinfo
        return time.isoformat()

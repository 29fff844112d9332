"""Dates as people type them, and time zones. The gradebook keeps times in UTC, with no zone."""

import re
import warnings
from datetime import UTC, datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser, tz

from autograder.base.errors import CourseError
from autograder.store.course import Course

EXAMPLE = "2026-10-05 23:59"
YEARS = range(1970, 3000)


@cache
def zone_named(name: str) -> tzinfo:
    spelling = name.strip().replace(" ", "_").casefold()
    for known in available_timezones():
        if known.casefold() == spelling:
            return ZoneInfo(known)
    raise CourseError(f"{name!r} is not a time zone. Give a name such as Europe/Lisbon or UTC.")


def choose_zone(course: Course, name: str) -> tuple[tzinfo, str]:
    """Return the zone so named, or else Formgrader's or this computer's, and words for it."""
    if name := name or course.config.NbGraderAPI.get("timezone", ""):
        zone = zone_named(name)
        return zone, str(zone)
    return tz.tzlocal(), f"this computer's zone, {datetime.now().astimezone().tzname()}"


def to_utc(time: datetime, zone: tzinfo = UTC) -> datetime:
    """Read `time` in `zone`, unless it names its own."""
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def parse_time(text: str) -> datetime:
    """Read a date with a year. With no time of day it means the day's last second."""
    if re.search(r"(UTC|GMT)\s*[+-]\d", text, re.IGNORECASE):
        # dateutil reads UTC+2 as POSIX does, two hours behind UTC. People mean ahead.
        text = re.sub(r"UTC|GMT", "", text, flags=re.IGNORECASE)
    year_first = bool(re.match(r"\s*\d{4}", text))
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            time = parser.parse(text, default=datetime(2000, 1, 1))
            other = parser.parse(text, default=datetime(2004, 3, 3, 1), dayfirst=not year_first)
    except parser.UnknownTimezoneWarning:
        raise CourseError(f"Leave the zone out of {text!r}, and name it with --timezone.") from None
    except (ValueError, OverflowError):
        raise CourseError(f"{text!r} is not a date. Write it like {EXAMPLE!r}.") from None
    if time.year not in YEARS:
        raise CourseError(f"{text!r} would be in the year {time.year}. Write it like {EXAMPLE!r}.")
    if time.date() != other.date():
        raise CourseError(f"{text!r} could be more than one day. Write it like {EXAMPLE!r}.")
    return time if time.hour == other.hour else time.replace(hour=23, minute=59, second=59)


def parse_moment(text: str, zone: tzinfo) -> datetime:
    """Read what a person typed as a time in `zone`, and return it in UTC."""
    time = parse_time(text)
    if not time.tzinfo and (
        not tz.datetime_exists(time, zone) or tz.datetime_ambiguous(time, zone)
    ):
        raise CourseError(
            f"The clocks change at {text}, so it is not one moment. Add an offset, such as +01:00."
        )
    return to_utc(time, zone)


def show_moment(utc: datetime, zone: tzinfo) -> str:
    return utc.replace(tzinfo=UTC).astimezone(zone).strftime("%a %Y-%m-%d %H:%M:%S %Z")

"""Times as an LMS writes them, in the language of whoever downloaded."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from autograder.base.errors import CourseError
from autograder.store.times import parse_time

# Not every language, since some give one name to different months.
LANGUAGES = "en de fr es pt it nl ca gl sv da nb fi pl cs ru uk tr el ja zh ko"
LONGEST = 100


@lru_cache(maxsize=4096)
def read_time(text: str) -> datetime | None:
    """Return None unless the text names one day and a time on it."""
    text = re.sub(r"(?i)(?<=\d)\s*([ap])\.\s?m\.?", r" \1m", text)
    if len(text) > LONGEST or not re.search(r"\d[:h]\d\d", text):
        return None
    with suppress(CourseError):
        return parse_time(text)
    if re.search(r"\d[./-]\d+[./-]\d", text) or not (year := re.search(r"\d{4}", text)):
        return None  # Only a month that is named cannot be taken for the day.

    from dateparser import parse

    time = parse(
        text,
        languages=LANGUAGES.split(),
        settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
    )
    # A zone's abbreviation may mean several, and `parse_time` has refused it.
    return time if time and not time.tzinfo and time.year == int(year[0]) else None

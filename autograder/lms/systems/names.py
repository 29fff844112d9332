"""What the systems' names for files have in common."""

import re

from autograder.lms.archive import Entry
from autograder.lms.identity import Identity, split_name, words
from autograder.lms.upload import Context

START = r"(?:^|(?<=/))"


def matches(pattern: re.Pattern[str], entries: list[Entry]) -> list[tuple[Entry, re.Match[str]]]:
    return [(entry, match) for entry in entries if (match := pattern.search(str(entry.path)))]


def named(name: str, keys: dict[str, str], number: str, context: Context) -> Identity:
    # Some sites put the username first.
    parts = re.fullmatch(r"([^\s_]+)( - |_| )(.+ .+)", name)
    if parts and (parts[2] == " - " or (not parts[1].istitle() and parts[1] in context.known_keys)):
        keys, name = keys | {"login": parts[1]}, parts[3]
    first, last = split_name(name.replace("_", " "))
    return Identity(keys, first, last, stem="_".join(words(f"{first} {last}")), number=number)

"""What a roster or a file's name says about a person, and how that becomes a student id."""

import re
import unicodedata
from dataclasses import dataclass, field

from autograder.store.people import is_anonymous

MAX_ID_LENGTH = 48
WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass
class Identity:
    keys: dict[str, str] = field(default_factory=dict)
    """Values that belong to one person only, by kind: `lms` (a user id), `id`, `login`, `number`,
    `email`, or `LMS/ASSIGNMENT` for what holds within one assignment."""
    first: str = ""
    last: str = ""
    label: str = ""
    """Stands in for a name that we lack, such as Canvas's `bakerbo`."""
    stem: str = ""
    """The id to give a new student."""
    number: str = ""
    """The LMS's number for them, which tells namesakes apart."""

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip() or self.label

    @property
    def is_anonymous(self) -> bool:
        return is_anonymous(self.name, self.keys)


def words(text: str) -> list[str]:
    """Split into words, without case and accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare).casefold())


def spelling(title: str) -> str:
    """`PS 1` and `ps1` are spelt alike, but `PS 1.1` and `ps11` are not."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words(title)))


def split_name(name: str) -> tuple[str, str]:
    """Return the first and last names of `Bo Baker` or `Baker, Bo`."""
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def safe_id(text: str) -> str:
    """Keep what needs no quoting in a path, a shell, a URL or a page."""
    cleaned = re.sub(r"[^\w.@-]+", "_", unicodedata.normalize("NFC", text))
    cleaned = cleaned[:MAX_ID_LENGTH].strip("._@-") or "student"
    return f"student_{cleaned}" if WINDOWS_DEVICES.match(cleaned) else cleaned


def safe_text(text: str) -> str:
    """Formgrader puts names into its pages unescaped."""
    printable = "".join(filter(str.isprintable, unicodedata.normalize("NFC", text)))
    return re.sub('[<>"]', "", printable)[:128]

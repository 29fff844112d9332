"""The notes on how and when work was handed in."""

from autograder.notes.kind import Kind

KINDS: dict[str, Kind] = {}

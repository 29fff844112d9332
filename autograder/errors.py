"""The errors that a person can act on."""


class CourseError(Exception):
    """Stops a command. The message names the cause and the way out."""


class Held(Exception):
    """Stops one submission, which waits for a person instead of getting a zero."""

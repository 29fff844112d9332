"""The errors that a person can act on."""


class CourseError(Exception):
    """Stops a command. The message names the cause and the way out."""

"""Words that depend on a number."""


def points(score: float) -> str:
    return f"{score:.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    return f"{points(count)} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    """Say a length of time in at most two units, as in "1 day 3 hours"."""
    if seconds < 60:
        return f"{seconds:.2g} s"
    minutes, rest = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = {"day": hours // 24, "hour": hours % 24, "minute": minutes, "second": rest}
    return " ".join([counted(count, unit) for unit, count in parts.items() if count][:2])

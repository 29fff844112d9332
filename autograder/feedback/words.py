"""What a student is told, in the same words on a page and in a notebook."""

from collections.abc import Iterator

from autograder.base.wording import counted, duration
from autograder.store.standing import Grade, Standing

TEST_RESULTS = {"full": "✓ Passed", "partial": "Partly passed", "none": "✗ Failed"}
MARKED_RESULTS = {"full": "✓ Full marks", "partial": "Part marks", "none": "No marks"}


def tone_of(grade: Grade) -> str:
    """Name the style that a grade is shown in."""
    if grade.score is None:
        return "waiting"
    if grade.max_score == 0 and grade.verdict.message:
        return "none"
    return "full" if grade.score >= grade.max_score else "partial" if grade.score > 0 else "none"


def result_of(grade: Grade) -> str:
    results = TEST_RESULTS if grade.kind == "test" else MARKED_RESULTS
    return results.get(tone_of(grade), "Awaits marking")


def lead(standing: Standing) -> Iterator[tuple[str, str, str]]:
    """What to know before the questions: each a tone, words to stress, and the rest."""
    waiting = counted(sum(grade.max_score for grade in standing.unmarked), "point")
    if standing.group_name:
        yield "full", "", f"This is the work of your group, {standing.group_name}."
    if standing.score is None:
        rest = (
            "It was received, but it has not been graded automatically, so it has no score yet. "
            "This is not a zero. Keep your own copy of the notebook: your instructor may ask "
            "for it."
        )
        yield "waiting", "A person will look at your work.", rest
        return
    if standing.status == "provisional":
        rest = "A person will check your work, and the score may change."
        rest += f" Work worth {waiting} also awaits marking." * bool(standing.unmarked)
        yield "waiting", "This score is provisional.", rest
    elif standing.unmarked:
        yield "waiting", "", f"This score is not final: work worth {waiting} awaits marking."
    if standing.given:
        yield "waiting", "", "Your instructor set this score by hand."
    elif standing.lateness.is_late:
        seconds = standing.lateness.seconds
        rest = f"Handed in {duration(seconds)} late." if seconds else "Handed in late."
        if days := standing.lateness.free_days:
            rest += f" That used {counted(days, 'free late day')}."
        if standing.penalty:
            rest += f" The score is after a penalty of {counted(standing.penalty, 'point')}."
        elif standing.is_final:
            rest += " No points were taken off for that."
        yield "partial", "", rest

"""A second run halves the speed, so ordinary answers must not cause one."""

import pytest

from autograder.engine.scoring.suspicion import may_remember

GIVEN = "COLUMNS = ['a', 'b']"


@pytest.mark.parametrize(
    ("body", "is_suspect"),
    [
        ("return x.drop(columns=COLUMNS)", False),
        ("return x[COLUMNS], [c for c in x if c not in COLUMNS]", False),
        ("x.set_xlabel('k')", False),
        ("COLUMNS.append(x)", True),
        ("keep(COLUMNS, x)", True),
        ("heapq.heappush(COLUMNS, x)", True),
        ("alias = COLUMNS; alias += x", True),
        ("np.set_printoptions(nanstr=str(x))", True),
    ],
)
def test_reading_the_instructors_constants_is_not_remembering(body, is_suspect):
    answer = f"def answer(x):\n    {body}"
    assert may_remember([answer], [GIVEN, answer], set()) is is_suspect

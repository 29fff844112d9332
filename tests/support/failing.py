"""For tests of the checks."""

import pytest

from course_utils.checks import CheckFailed


def failure(check, *args, **kwargs):
    """The CheckFailed that this call must raise."""
    with pytest.raises(CheckFailed) as caught:
        check(*args, **kwargs)
    return caught.value

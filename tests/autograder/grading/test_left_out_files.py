from tests.support.small_course import WRONG_ABOVE, SmallCourse


def test_a_file_that_is_left_out_is_a_doubt_only_if_points_were_lost(tmp_path):
    small = SmallCourse(tmp_path)
    small.hand_in("ada", files={"math.py": "pi = 3"})
    small.hand_in("bo", files={"math.py": "pi = 3"}, above=WRONG_ABOVE)
    notes = {s.student: [(n.kind, n.weight) for n in s.notes] for s in small.grade().standings}
    assert notes == {"ada": [("hides_library", "flag")], "bo": [("hides_library", "doubt")]}

import random
import stat
import zipfile

import pytest

from autograder.base.errors import CourseError
from autograder.lms import archive, staging
from autograder.lms.archive import Limit
from autograder.lms.collect import collect
from tests.support.downloads import zipped

BO = "Bo_1_assignsubmission_file/"
ANA = {"Ana_2_assignsubmission_file/hw.ipynb": "fine"}


def test_entries_that_would_escape_are_refused_and_the_rest_collected(inbox, tmp_path):
    link = zipfile.ZipInfo(f"{BO}link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    names = [
        "../out",
        f"{BO}../../../../out",
        f"{BO}..\\..\\out",
        f"{tmp_path}/out",
        "C:/out",
        link,
    ]
    found = inbox.collect(dict.fromkeys(names, "x") | ANA)
    assert len(found.refused) == len(names)
    assert list(inbox.submitted()) == ["ana"]
    assert not list(tmp_path.rglob("out"))


def test_dots_that_the_lms_prefix_hid_do_not_escape(inbox):
    inbox.collect({"Bo_1_assignsubmission_file_../out": "x"})
    assert inbox.submitted() == {"bo": {"_/out": "x"}}


def test_a_link_in_a_folder_is_not_followed(inbox, tmp_path):
    (tmp_path / "in/ana").mkdir(parents=True)
    (tmp_path / "in/ana/hw.ipynb").write_text("x")
    (tmp_path / "in/ana/answers").symlink_to(inbox.course.root / "source")
    assert "link" in collect(inbox.course, "ps1", tmp_path / "in").refused[0]
    assert inbox.submitted() == {"ana": {"hw.ipynb": "x"}}


@pytest.mark.parametrize("limit", [Limit(files=1, size=10**9), Limit(files=9, size=10)])
def test_a_download_past_a_limit_is_refused_whole(inbox, monkeypatch, limit):
    monkeypatch.setattr(archive, "DOWNLOAD_LIMIT", limit)
    with pytest.raises(CourseError, match="the limit is"):
        inbox.collect({f"{BO}hw.ipynb": "x" * 20} | ANA)
    assert inbox.submitted() == {}


def test_a_students_zip_is_unpacked_but_zipped_data_is_not(inbox):
    data = zipped({"iris.csv": "1"})
    inner = zipped({"my/work/hw.ipynb": "x", "my/work/data.zip": data, "__MACOSX/._hw": ""})
    inbox.collect({f"{BO}outer.zip": zipped({"inner.zip": inner})})
    assert inbox.submitted() == {
        "bo": {"hw.ipynb": "x", "data.zip": data.decode("latin-1").replace("\r", "\n")}
    }


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        (b"no zip", "not a zip"),
        (zipped({"hw.ipynb": "0" * 2000}), "the limit is"),
        (zipped({"../hw.ipynb": ""}), "outside the folder"),
    ],
    ids=["damaged", "too large", "escaping"],
)
def test_one_students_bad_zip_is_kept_and_stops_nobody(inbox, monkeypatch, content, flag):
    monkeypatch.setattr(staging, "STUDENT_ZIP_LIMIT", Limit(files=10, size=1000))
    found = inbox.collect({f"{BO}work.zip": content} | ANA)
    assert flag in found.notes[0][1].words()
    assert inbox.notebooks() == {"ana": "fine", "bo": None}
    assert list(inbox.submitted()["bo"]) == ["work.zip"]


def test_a_repository_in_a_students_zip_does_not_count_against_the_limit(inbox, monkeypatch):
    monkeypatch.setattr(staging, "STUDENT_ZIP_LIMIT", Limit(files=1, size=1000))
    inbox.collect({f"{BO}work.zip": zipped({"hw.ipynb": "x", ".git/a": "", ".git/b": ""})})
    assert inbox.submitted() == {"bo": {"hw.ipynb": "x"}}


def test_the_course_is_not_collected_into_itself(inbox):
    with pytest.raises(CourseError, match="own folders"):
        collect(inbox.course, "ps1", inbox.course.root)


def test_files_of_one_name_are_all_kept(inbox):
    inner = zipped({"hw.ipynb": "zipped", "data": "file"})
    inbox.collect({f"{BO}hw.ipynb": "loose", f"{BO}data/a": "deep", f"{BO}w.zip": inner})
    assert sorted(inbox.submitted()["bo"].values()) == ["deep", "file", "loose", "zipped"]


@pytest.mark.parametrize("wrap", [lambda files: files, lambda files: {"w.zip": zipped(files)}])
def test_a_student_cannot_hand_in_a_timestamp(inbox, wrap):
    files = wrap({"hw.ipynb": "x", "timestamp.txt": "2001-01-01"})
    inbox.collect({BO + name: content for name, content in files.items()})
    assert sorted(inbox.submitted()["bo"]) == ["hw.ipynb", "uploaded_timestamp.txt"]


def test_names_that_macos_wrote_keep_their_accents(inbox):
    content = zipped({"ZoXX_1_assignsubmission_file/hw.ipynb": "x"})
    inbox.collect(content.replace(b"ZoXX", "Zoë".encode()))
    assert list(inbox.submitted()) == ["zoe"]


def test_a_damaged_download_gives_a_message_or_a_collection(inbox):
    rng, refusals = random.Random(0), 0
    whole = zipped({f"{BO}w.zip": zipped({"hw.ipynb": "x" * 99})} | ANA)
    for _ in range(40):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[rng.randrange(len(whole))] = rng.randrange(256)
        try:
            assert inbox.collect(bytes(damaged)).outcomes
        except CourseError:
            refusals += 1
    assert 0 < refusals < 40

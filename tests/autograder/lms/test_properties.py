"""What must hold for any table, time and name."""

import csv
import io
from datetime import UTC, datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from babel.dates import format_datetime
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.base.errors import CourseError
from autograder.lms.archive import Entry
from autograder.lms.dates import read_time
from autograder.lms.identity import safe_id
from autograder.lms.systems import recognise
from autograder.lms.table import read_table
from autograder.lms.upload import Context
from autograder.store.times import parse_moment, parse_time

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
CELLS = st.text('ab,;\t" \n\r1é=', max_size=6).filter(lambda cell: not cell.startswith(" "))
MINUTES = st.datetimes(datetime(2001, 1, 1), datetime(2099, 1, 1)).map(
    lambda time: time.replace(second=0, microsecond=0, fold=0)
)
WORD = st.text("abcdéñøß李'", min_size=1, max_size=6).map(lambda word: f"X{word}")
FILES = st.lists(st.sampled_from(["hw", "_", " ", "-", "7", "20261", "(1)", "LATE"]), max_size=5)
NAMES = {
    "Canvas": "{last}{first}_{late}{user}_9{user}0_{file}",
    "Moodle": "{first} {last}_{user}_assignsubmission_file/{file}",
    "Blackboard": "Week_1_u{user}_attempt_2026-10-05-23-10-09_{file}",
    "Brightspace": "{user}-77 - {first} {last} - Oct 5, 2026 905 AM - {file}",
}


@quick
@given(
    body=st.lists(st.lists(CELLS, min_size=3, max_size=3), max_size=4),
    dialect=st.fixed_dictionaries(
        {
            "delimiter": st.sampled_from(",;\t"),
            "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
            "lineterminator": st.just("\r\n"),
        }
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    data=st.data(),
)
def test_rewriting_a_table_changes_only_what_was_asked(
    tmp_path_factory, body, dialect, encoding, data
):
    text, rows = io.StringIO(), [["id", "name", "grade"], *body]
    csv.writer(text, **dialect).writerows(rows)
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    table = read_table(path, rows[0].__contains__)
    assert table.rewritten(0, {}) == path.read_bytes()

    column, dropped = data.draw(st.permutations(range(3)))[:2]
    chosen = data.draw(st.sets(st.sampled_from(range(len(rows)))))
    values = {table.rows[index].line: "7,5" for index in chosen}
    written = table.rewritten(column, values, dropped={dropped}).decode(encoding)
    for index, row in enumerate(rows):
        row[column] = "7,5" if index in chosen else row[column]
        del row[dropped]
    assert list(csv.reader(io.StringIO(written, newline=""), **dialect)) == rows


@quick
@given(MINUTES, st.sampled_from(["%Y-%m-%d %H:%M", "%d %B %Y, %I:%M %p", "%b %d, %Y %H:%M"]))
def test_a_clear_time_reads_back_in_any_zone(time, form):
    assert parse_time(time.strftime(form)) == time
    zone = ZoneInfo("America/New_York")
    try:
        utc = parse_moment(time.strftime(form), zone)
    except CourseError:
        assert (
            time.replace(tzinfo=zone).utcoffset() != time.replace(tzinfo=zone, fold=1).utcoffset()
        )
    else:
        assert utc.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None) == time


@quick
@given(MINUTES, st.sampled_from(["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M", "%d.%m.%Y %H:%M"]))
def test_a_date_in_numbers_is_right_or_refused(time, form):
    is_clear = time.day > 12 or time.day == time.month
    assert read_time(time.strftime(form)) == (time if is_clear else None)


@quick
@given(MINUTES, st.sampled_from(["en", "de", "fr", "es", "pt", "it", "nl"]))
def test_a_time_in_words_reads_back_in_its_language(time, language):
    assert read_time(format_datetime(time, "EEEE, d MMMM y, HH:mm", locale=language)) == time


@quick
@given(st.text("0123456789:/-. TZ+", max_size=25) | st.text(max_size=20))
def test_any_text_is_a_time_or_a_clear_error(text):
    try:
        assert 1969 <= parse_moment(text, UTC).year <= 3000
    except CourseError as error:
        assert "Write it like" in str(error) or "--timezone" in str(error)


@quick
@given(
    st.sampled_from(list(NAMES)),
    st.dictionaries(
        st.integers(100, 999), st.tuples(WORD, WORD, FILES, st.booleans()), min_size=2, max_size=4
    ),
)
def test_a_download_is_recognised_and_each_file_finds_its_sender(lms, people):
    expected = {}
    for user, (first, last, parts, is_late) in people.items():
        file = f"w{''.join(parts)}w.ipynb"
        fields = {"first": first, "last": last, "late": "LATE_" * is_late}
        expected[NAMES[lms].format(user=user, file=file, **fields)] = (user, file)
    entries = [Entry(PurePosixPath(name), 0, io.BytesIO) for name in expected]
    found, uploads = recognise(entries, Context("ps1", frozenset({"hw"}), frozenset(), frozenset()))
    assert (found, len(uploads)) == (lms, len(people))
    for upload in uploads:
        user, file = expected[str(upload.entry.path)]
        assert str(user) in next(iter(upload.sender.keys.values())) and str(upload.path) == file
        assert upload.prefix + file == str(upload.entry.path)
        assert safe_id(upload.sender.stem).replace("_", "").isalnum()

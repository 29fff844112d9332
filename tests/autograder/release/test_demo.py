import csv
from collections import Counter

from typer.testing import CliRunner

from autograder.cli import app


def test_the_demo_goes_from_a_download_to_a_report_and_writes_over_nothing(tmp_path):
    result = CliRunner().invoke(app, ["demo", str(tmp_path)], catch_exceptions=False)
    assert result.exit_code == 0
    assert "simulated class" in result.output
    assert result.output.endswith("then course mark clustering\n")
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    statuses = Counter(row["status"] for row in rows)
    assert statuses == {"graded": 12, "unmarked": 6, "held": 1, "missing": 1}
    assert len({row["score"] for row in rows}) > 5
    assert "Simulated Student 01" in (tmp_path / "reports/clustering.html").read_text("utf-8")
    assert "not empty" in str(CliRunner().invoke(app, ["demo", str(tmp_path)]).exception)

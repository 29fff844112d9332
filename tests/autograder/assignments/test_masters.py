"""The masters' form, and the claims that their figures and model answers make."""

import re
import warnings

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

from autograder.notebook.rubric import split_rubric
from course_utils.checks import CheckFailed
from course_utils.datasets import local_data_file
from tests.support.masters import GUIDED, NAMES, assignment, grading


@pytest.fixture
def run(monkeypatch):
    """Run a whole master, with some cells replaced, and return its variables."""
    matplotlib.use("Agg")
    monkeypatch.setattr(plt, "show", lambda: None)

    def run(name, **replaced):
        namespace = {}
        with matplotlib.rc_context(), warnings.catch_warnings(action="error"):
            for source in (assignment(name).code | replaced).values():
                exec(source, namespace)
        return namespace

    yield run
    plt.close("all")


def test_the_course_has_its_six_assignments():
    assert NAMES == ["algae", "capstone", "clustering", "density", "evaluation", "iris"]


@pytest.mark.parametrize("name", NAMES)
def test_the_stated_points_are_the_real_ones(name):
    cells = assignment(name).cells
    points = [grading(cell)["points"] for cell in cells if grading(cell).get("grade")]
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert list(map(int, re.findall(r"^##.*\((\d+) points?\)$", text, re.MULTILINE))) == points
    assert f"**Points:** {sum(points)} " in cells[0].source


@pytest.mark.parametrize("name", NAMES)
def test_each_written_answer_has_a_rubric_that_adds_up_and_samples(name):
    master = assignment(name)
    written = []
    for question, cell in zip(master.cells, master.cells[1:], strict=False):
        if not (grading(cell).get("grade") and grading(cell)["solution"]):
            continue
        assert question.source.split("*Marks:")[1].count(" 1 for ") == grading(cell)["points"]
        _, rubric = split_rubric(cell.source, is_code=cell.cell_type == "code")
        assert sum(item.points for item in rubric) == grading(cell)["points"]
        if cell.cell_type == "markdown":
            written.append(grading(cell)["grade_id"])
            assert cell.source.startswith("=== BEGIN SOLUTION ===")
            assert cell.source.endswith("=== END SOLUTION ===")
    assert written == list(master.bank["written"])


@pytest.mark.parametrize("name", GUIDED)
def test_in_a_blank_notebook_no_cell_shows_a_traceback(name):
    master = assignment(name)
    stubs = {question: master.stub(question) for question in master.questions}
    namespace, messages = {}, []
    with matplotlib.rc_context():
        for source in (master.code | stubs).values():
            try:
                exec(source.replace("USE_SIMULATED = False", "USE_SIMULATED = True"), namespace)
            except CheckFailed as error:
                messages.append(str(error))
    assert len(messages) > len(stubs)
    assert not any("\n" in message for message in messages)


@pytest.mark.parametrize("name", GUIDED)
def test_the_figures_accept_the_other_right_answers(run, name):
    master = assignment(name)
    answers = {question: master.right_answers(question)[-1] for question in master.questions}
    tests = {f"test_{question}": "" for question in answers}
    run(name, switch="USE_SIMULATED = True", **answers, **tests)
    assert plt.get_fignums()


def test_evaluation_shows_what_its_answers_say(run):
    seen = run("evaluation")
    bias, _, mse = np.transpose(list(seen["verdicts"].values()))
    assert bias == pytest.approx([0, -1 / 5, -1 / 3], abs=0.03)
    assert mse == pytest.approx([1 / 2, 9 / 25, 1 / 3], abs=0.03)
    target = seen["noise_y"]
    leaky, honest = (np.mean((claim - target) ** 2) for claim in seen["claims"].values())
    assert 2 * leaky < target.var() < honest


def test_density_ends_where_r_does(run):
    seen = run("density")
    assert seen["overall"] == pytest.approx(0.06450094)
    assert sorted(seen["current"]) == [7, 78, 112]
    assert len(np.unique(seen["paths"][-1].round(2), axis=0)) == 2
    assert seen["fit"][1] == pytest.approx([seen["waiting"].mean()] * 2)


def test_iris_shows_what_its_answers_say(run):
    seen = run("iris")
    assert seen["curves"]["training"][-1] == 0 < seen["out_of_bag"]
    is_setosa = seen["species"][seen["hold"]] == "setosa"
    assert np.array_equal(seen["verdict"] == "setosa", is_setosa)
    results = seen["results"]
    assert np.ptp(results.mean()) < 0.02 < 3 / 45 < np.ptp(results, axis=0).min()


def test_clustering_gives_the_silhouettes_of_r(run):
    seen = run("clustering")
    assert seen["k_star"] == 2
    card = seen["scorecard"](seen["flowers"], seen["everything"])
    from_r = {"k-means": 0.681046, "PAM": 0.685788, "FANNY": 0.681046, "DIANA": 0.681046}
    from_r |= {"single": 0.686735, "complete": 0.515983, "average": 0.686735, "DBSCAN": 0.686735}
    assert card["all rows"][list(from_r)].to_dict() == pytest.approx(from_r, abs=1e-6)
    assert card["kept rows"].idxmax() == "DBSCAN, small eps"
    assert list(card["all rows"].nsmallest(2).index) == ["complete", "DBSCAN, small eps"]


@pytest.mark.parametrize("simulated", [True, False], ids=["simulated", "real"])
def test_algae_models_beat_the_median_on_squared_error_alone(run, simulated):
    if not simulated and local_data_file("algae.RData") is None:
        pytest.skip("COURSE_DATA does not name a folder with algae.RData")
    seen = run("algae", switch=f"USE_SIMULATED = {simulated}")
    observed = seen["rivers"].solutions["a4"].to_numpy()
    board = seen["scoreboard"](seen["test_forecasts"], observed, seen["train_y"])
    models = board.drop(["median", "mean"])
    assert seen["answered"] == 140
    assert models["MSE"].max() < board["MSE"][["median", "mean"]].min()
    assert (
        board["MAE"]["median"] < models["MAE"].min() <= models["MAE"].max() < board["MAE"]["mean"]
    )
    assert seen["models"]["boosting"].predict(seen["train_X"]).min() < 0

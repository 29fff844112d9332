import pytest
import sklearn.datasets

from course_utils import datasets


@pytest.mark.parametrize(
    ("load", "shape", "categories"),
    [
        (datasets.load_iris, (150, 5), 1),
        (datasets.load_faithful, (272, 2), 0),
        (datasets.load_boston, (506, 14), 0),
        (datasets.load_glass, (214, 10), 1),
        (datasets.load_breast_cancer, (699, 11), 10),
    ],
)
def test_tables_have_rs_shape_and_factors(load, shape, categories):
    assert load().shape == shape
    assert load().select_dtypes("category").shape[1] == categories


def test_iris_equals_scikit_learns_copy():
    ours, theirs = datasets.load_iris(), sklearn.datasets.load_iris()
    assert (ours.iloc[:, :4].to_numpy() == theirs.data).all()
    assert (ours["Species"].cat.codes == theirs.target).all()


def test_glass_types_have_rs_counts():
    counts = datasets.load_glass()["Type"].value_counts().to_dict()
    assert counts == {1: 70, 2: 76, 3: 17, 5: 13, 6: 9, 7: 29}


def test_breast_cancer_scores_are_rs_factors():
    frame = datasets.load_breast_cancer()
    scores = frame.columns[1:-1]
    assert [frame[score].cat.ordered for score in scores] == [True] * 5 + [False] * 4
    assert frame["Cell.size"].cat.categories.tolist() == list(range(1, 11))
    assert frame["Mitoses"].cat.categories.tolist() == [1, 2, 3, 4, 5, 6, 7, 8, 10]
    assert frame["Bare.nuclei"].isna().sum() == 16
    assert frame["Bare.nuclei"].head(3).tolist() == [1, 10, 2]
    assert frame["Id"][0] == "1000025"


def test_ames_has_mixed_types_and_the_gaps_of_its_source():
    train, held_back = datasets.load_ames()
    predictors = train.drop(columns="Sale_Price")
    assert predictors.dtypes.equals(held_back.dtypes)
    assert len(predictors.select_dtypes("category").columns) == 13
    gaps = predictors.isna().sum() + held_back.isna().sum()
    assert gaps[gaps > 0].to_dict() == {"Lot_Frontage": 490, "Electrical": 1}

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import model_selection
from sklearn.linear_model import LinearRegression

import formulaic_select as fs
from formulaic_select.loading import build_design
from tests.helpers import arrays, simulated

SCHEMES = [fs.KFold(3, 2), fs.MonteCarlo(repeats=4), fs.Bootstrap(4), fs.LeaveOneOut()]


@given(st.sampled_from(SCHEMES), st.lists(st.sampled_from("abcdefg"), min_size=8, max_size=30))
def test_groups_stay_whole_and_every_row_has_a_side(scheme, labels):
    groups = np.array([*labels, *"abcd"])
    splits = list(scheme.split(groups, groups=groups))
    assert len(splits) == scheme.get_n_splits(groups, groups=groups)
    for train, test in splits:
        assert len(test) and not set(groups[train]) & set(groups[test])
        assert {*train, *test} == set(range(len(groups)))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_scikit_learn_takes_our_schemes_and_finds_our_error(scheme):
    data = simulated(0, 30, [1, 1])
    scores = model_selection.cross_val_score(
        LinearRegression(), *arrays(data), cv=scheme, scoring="neg_mean_squared_error"
    )
    ours = fs.cross_validate("y ~ .", data, models="full", cv=scheme).errors["full"]
    np.testing.assert_allclose(ours, -scores)


def test_the_seed_of_the_call_draws_the_splits_unless_the_scheme_has_its_own():
    def error(cv, seed):
        return fs.cross_validate(
            "y ~ .", simulated(0, 30, [1]), models=[], cv=cv, seed=seed
        ).summary.mse["null"]

    assert error(5, 1) == error(fs.KFold(5), 1) == error(fs.KFold(5, seed=1), 2) != error(5, 2)


def test_given_pairs_count_the_rows_of_the_frame_even_if_some_are_dropped():
    data = simulated(0, 30, [1, 1])
    data.loc[[2, 25], "x0"] = np.nan
    found = fs.cross_validate("y ~ .", data, models="full", cv=[(range(20), range(20, 30))])
    expected = ((fs.ols("y ~ .", data[:20]).predict(data[20:]) - data.y[20:]) ** 2).mean()
    assert found.summary.mse["full"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cv": 31}, "k=31 needs at least 31 rows"),
        ({"cv": 1}, "k must be"),
        ({"cv": "ten"}, "cv must be"),
        ({"cv": fs.MonteCarlo(0.999)}, "validation set empty"),
        ({"cv": [([0, 1, 2], [2, 3])]}, "overlap.*row 2"),
        ({"cv": [([0, 1, 2], [])]}, "validation set in cv is empty"),
        ({"cv": [([0, 1, 2], [30])]}, "from 0 to 29"),
        ({"cv": []}, "no splits"),
        ({"cv": model_selection.GroupKFold(3)}, "groups"),
        (
            {"cv": model_selection.ShuffleSplit(random_state=0), "groups": [0, 1, 2] * 10},
            "both sides",
        ),
        ({"cv": 5, "groups": [0, 1, 2] * 10}, "5 groups"),
        ({"seed": -1}, "seed"),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_impossible_settings_are_refused(options, cause):
    with pytest.raises(fs.FormulaicSelectError, match=cause):
        fs.cross_validate("y ~ .", simulated(0, 30, [1]), **options)


@pytest.mark.parametrize("scheme", [None, fs.KFold(5, 4), fs.KFold(12), *SCHEMES])
@pytest.mark.parametrize("rare", [2, 3])
@pytest.mark.parametrize("group_size", [1, 2])
def test_every_training_set_has_the_rare_class(scheme, rare, group_size):
    """So has every inner one, wherever the outer one has two units of it to share out."""
    units = np.arange(24 * group_size) // group_size
    data = simulated(rare, len(units), [1]).assign(y=np.where(units < rare, "rare", "usual"))
    design = build_design("y ~ .", data, groups=units if group_size > 1 else None)
    for fold in design.resampled(scheme, seed=rare).folds:
        train = fold.train.rows
        holders = len(set(train.units[train.y == 0]))
        assert holders >= 1
        if holders >= 2:
            assert all(0 in inner.train.rows.y for inner in fold.train.folds)


def test_monte_carlo_trains_on_a_rare_class_always_and_validates_on_it_in_proportion():
    rare = np.arange(40) < 2
    splits = list(fs.MonteCarlo(repeats=200).splits(np.arange(40), 0, rare))
    assert all(rare[train].any() and len(train) == 30 for train, _ in splits)
    assert np.mean([rare[test].sum() for _, test in splits]) == pytest.approx(0.5, abs=0.1)


def test_tuning_inside_predefined_folds_validates_on_the_other_folds():
    data, labels = simulated(0, 48, np.full(9, 0.3)), np.arange(48) // 12
    found = fs.cross_validate(
        "y ~ .", data, models="ridge", cv=model_selection.PredefinedSplit(labels)
    ).errors
    for label in range(4):
        train, test = data[labels != label], data[labels == label]
        fit = fs.ridge("y ~ .", train, cv=model_selection.PredefinedSplit(labels[labels != label]))
        assert found["ridge"][label] == pytest.approx(np.mean((fit.predict(test) - test.y) ** 2))


@pytest.mark.parametrize("scheme", [fs.KFold, fs.MonteCarlo, fs.Bootstrap])
def test_a_billion_repeats_are_refused(scheme):
    with pytest.raises(fs.FormulaicSelectError, match="limit of 100,000"):
        scheme(repeats=10**9)


def test_a_splitter_gets_the_users_own_labels(mtcars):
    cv, labels = (
        model_selection.GroupShuffleSplit(3, test_size=2, random_state=0),
        mtcars.carb.map("c{}".format),
    )
    pairs = list(cv.split(mtcars, groups=labels))
    found, expected = (
        fs.cross_validate("mpg ~ wt", mtcars, models="full", groups=labels, cv=own).errors
        for own in (cv, pairs)
    )
    assert found.equals(expected)

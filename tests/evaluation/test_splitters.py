"""scikit-learn's splitters make the folds, and tune within each training set too."""

import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, PredefinedSplit, StratifiedKFold, TimeSeriesSplit

import formulaic_select as fs
from tests.helpers import simulated

DATA = simulated(0, 90, np.full(8, 0.3), shared=0.3)
LABELS = np.sort(np.random.default_rng(0).integers(9, size=90))


@pytest.mark.parametrize(
    "splitter, grouped", [(TimeSeriesSplit(3, gap=2), False), (GroupKFold(3), True)]
)
@pytest.mark.parametrize("model", ["ridge", "lasso"])
def test_errors_equal_tuning_each_training_set_by_the_splitter(splitter, grouped, model):
    groups, expected = LABELS if grouped else None, []
    for train, test in splitter.split(DATA, groups=groups):
        own = LABELS[train] if grouped else None
        fit = getattr(fs, model)("y ~ .", DATA.iloc[train], cv=splitter, groups=own)
        expected.append(np.mean((fit.predict(DATA.iloc[test]) - DATA.y[test]) ** 2))
    found = fs.cross_validate("y ~ .", DATA, models=model, cv=splitter, groups=groups)
    np.testing.assert_allclose(found.errors[model], expected)


def test_stratified_folds_follow_the_classes_inside_too():
    data, splitter = DATA.assign(y=DATA.y > 0.8), StratifiedKFold(3)
    expected = []
    for train, test in splitter.split(data, data.y):
        fit = fs.ridge("y ~ .", data.iloc[train], family="binomial", cv=splitter)
        chance = fit.predict(data.iloc[test])
        expected.append(-2 * np.log(chance.where(data.y[test], 1 - chance)).mean())
    found = fs.cross_validate("y ~ .", data, family="binomial", models="ridge", cv=splitter)
    np.testing.assert_allclose(found.errors["ridge"], expected, rtol=1e-5)


def test_predefined_folds_number_the_frames_rows_whatever_is_missing():
    data, splitter = DATA.assign(x0=DATA.x0.mask(DATA.index % 7 == 0)), PredefinedSplit(LABELS % 3)
    expected = [
        np.mean((fs.ols("y ~ .", data.iloc[train]).predict(data.iloc[test]) - data.y[test]) ** 2)
        for train, test in splitter.split()
    ]
    found = fs.cross_validate("y ~ .", data, models="full", cv=splitter)
    np.testing.assert_allclose(found.errors["full"], expected)

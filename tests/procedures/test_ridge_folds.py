"""A GLM's ridge on the default folds, against refitting those folds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.procedures.ridge_likelihood import _downhill
from tests.helpers import simulated


def draw(family, rows, columns):
    data, random = simulated(0, rows, np.full(columns, 0.4)), np.random.default_rng(1)
    data["y"] = data.y > 0 if family == "binomial" else random.poisson(np.exp(data.y / 3))
    data["g"] = random.choice([*"abc"], rows, p=[0.6, 0.3, 0.1])
    options = {"weights": random.uniform(0.5, 2, rows), "groups": random.integers(30, size=rows)}
    return data, options | {"family": family}


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize(("rows", "columns", "repeats"), [(1200, 4, 1), (70, 12, 5)])
def test_curve_and_choice_are_those_of_refits(family, rows, columns, repeats):
    data, options = draw(family, rows, columns)
    quick = fs.ridge("y ~ .", data, **options)
    near = quick.curve.loc[quick.penalty / 4 :].iloc[:7]
    exact = fs.ridge("y ~ .", data, penalty=near.index, cv=fs.KFold(10, repeats), **options)
    np.testing.assert_allclose(near["deviance"], exact.curve["deviance"], rtol=5e-3)
    assert quick.penalty == exact.penalty == quick.curve["deviance"].idxmin()


def test_a_training_set_is_tuned_on_its_own_folds():
    data, _ = draw("binomial", 1100, 3)
    quick, exact = (
        fs.cross_validate("y ~ .", data, family="binomial", models="ridge", cv=cv).errors["ridge"]
        for cv in (None, fs.KFold(10))
    )
    np.testing.assert_allclose(quick, exact, rtol=3e-3)
    assert np.isclose(quick, exact, rtol=1e-6).sum() >= 7


@given(st.integers(1, 40), st.integers(0, 39), st.integers(-5, 45))
def test_the_walk_finds_the_foot_of_a_valley_from_anywhere(count, start, foot):
    assert _downhill(lambda place: abs(place - foot), start % count, count) == np.clip(
        foot, 0, count - 1
    )

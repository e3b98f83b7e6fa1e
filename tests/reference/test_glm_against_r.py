"""The answers that glm_steps.R and lasso.R recorded, through the public calls."""

import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs
from tests.helpers import ROOT

SLOPES = ["cyl", "disp", "hp", "drat", "wt", "qsec"]


def cases(name):
    table = pd.read_csv(ROOT / "tests" / "reference" / name, keep_default_na=False)
    return [pytest.param(row, id=f"{row.Index}") for row in table.itertuples()]


def unordered(term):
    return sorted(term.replace(" ", "").split(":"))


@pytest.mark.parametrize("case", cases("glm_steps.csv"))
def test_search_takes_the_steps_of_r(case):
    found = getattr(fs, case.direction)(
        case.formula,
        fs.load_dataset(case.data).dropna(),
        family=case.family,
        criterion=case.criterion,
        keep=case.keep,
        weights=case.weights or None,
        counts=case.counts or None,
    )
    signs = {"add": "+", "drop": "-"}
    moves = [(signs[step.action], unordered(step.term)) for step in found.path[1:].itertuples()]
    assert moves == [(move[0], unordered(move[2:])) for move in case.moves.split(";") if move]
    expected = case.deviance, case.aic, case.bic, getattr(case, case.criterion)
    ours = found.deviance, found.aic, found.bic, found.path["criterion"].iloc[-1]
    assert ours == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("case", cases("lasso.csv"))
def test_lasso_is_that_of_glmnet(case, mtcars):
    terms = SLOPES + ["offset(log(gear))"] * case.offset + ["1" if case.intercept else "0"]
    found = fs.lasso(
        f"{case.response} ~ {' + '.join(terms)}",
        mtcars,
        family=case.family,
        penalty=case.penalty,
        l1_ratio=case.l1_ratio,
        standardize=case.standardize,
        weights=mtcars.gear / 10 if case.weighted else None,
    )
    slopes = np.array([getattr(case, name) for name in SLOPES])
    np.testing.assert_allclose(found.params[SLOPES], slopes, rtol=1e-4, atol=1e-8)
    assert found.params.get("Intercept", 0) == pytest.approx(case.constant, rel=1e-4)
    assert found.terms == tuple(np.array(SLOPES)[slopes != 0])
    eta = case.constant + mtcars[SLOPES] @ slopes + case.offset * np.log(mtcars.gear)
    means = {"gaussian": eta, "binomial": 1 / (1 + np.exp(-eta)), "poisson": np.exp(eta)}
    np.testing.assert_allclose(found.predict(mtcars), means[case.family], rtol=1e-3)

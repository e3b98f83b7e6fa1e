"""The answers that answers.R recorded."""

import pandas as pd
import pytest

import formulaic_select as fs
from tests.helpers import ROOT


def cases(name):
    table = pd.read_csv(ROOT / "tests" / "reference" / name, keep_default_na=False)
    return [pytest.param(row, id=f"{row.Index}") for row in table.itertuples()]


def unordered(term):
    return sorted(term.replace(" ", "").split(":"))


@pytest.mark.parametrize("case", cases("steps.csv"))
def test_search_takes_the_steps_of_r(case):
    data = fs.load_dataset(case.data)
    if case.data == "mtcars":
        data["load"] = data.wt + data.hp / 100
    weights = data[case.weights] if case.weights else None
    search = getattr(fs, case.direction)
    found = search(case.formula, data, criterion=case.criterion, keep=case.keep, weights=weights)
    signs = {"add": "+", "drop": "-"}
    moves = [(signs[step.action], unordered(step.term)) for step in found.path[1:].itertuples()]
    assert moves == [(move[0], unordered(move[2:])) for move in case.moves.split(";") if move]
    assert (found.rss, found.df_resid) == (pytest.approx(case.rss, rel=1e-8), case.df_resid)


@pytest.mark.parametrize("case", cases("fits.csv"))
def test_formula_means_what_it_does_in_r(case, mtcars):
    fit = fs.ols(case.formula, mtcars[3:])
    assert (fit.rss, fit.df_resid) == (pytest.approx(case.rss, rel=1e-8), case.df_resid)
    assert list(fit.predict(mtcars[:3])) == pytest.approx([case.X1, case.X2, case.X3], rel=1e-8)
    if not case.formula.startswith("mpg ~ interaction"):  # R orders those levels otherwise
        assert fit.params.iloc[-1] == pytest.approx(case.last_coefficient, rel=1e-8)

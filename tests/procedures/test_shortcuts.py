"""What makes wide data and large reports fast changes no answer."""

import io
import sys
import time
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select import progress
from formulaic_select.loading import build_design
from formulaic_select.procedures import catalogue, ridge
from formulaic_select.procedures.fixed import fit_terms
from formulaic_select.procedures.procedure import Procedure
from formulaic_select.procedures.search import Search
from tests.helpers import arrays, ridge_by_least_squares, ridges_tuned_on_the_other_folds, simulated


@given(st.integers(0, 10**6), st.sampled_from([None, "x7", "x1"]))
def test_dropping_redundant_terms_at_once_takes_the_same_steps(seed, keep):
    random = np.random.default_rng(seed)
    data = simulated(seed, 30, [1, 0.3, 0, 0, 0, 0, 0, 0, 0])
    for name in random.choice(data.columns[1:-1], 4):
        first, second = random.choice(data.columns[:-1], 2)
        data[name] = data[first] + 2 * data[second]
    data["g"] = random.choice([*"abc"], 30)
    formula = "y ~ . + I(g == 'b') + x0:x8"
    found = fs.backward(formula, data, keep=keep)
    path = found.path
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Search, "_redundant", lambda self, aliased: [])
        expected = fs.backward(formula, data, keep=keep).path
    assert path[["term", "df"]].equals(expected[["term", "df"]])
    np.testing.assert_allclose(path["rss"], expected["rss"])


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ 0 + ."])
def test_very_wide_tuning_equals_refitting_at_the_training_sets_scale(monkeypatch, formula):
    monkeypatch.setattr(ridge, "VERY_WIDE", 0)
    data, weights = simulated(0, 20, np.ones(260)) * np.arange(1, 262) + 7, np.linspace(1, 2, 20)
    design = build_design(formula, data, weights).resampled(5, 0)
    train, penalties = next(iter(design.folds)).train, np.array([0.5, 30, 900])
    found = ridge.Ridge(design.spec, design.family, penalties).fit(train).curve.error

    (x, y), (_, *folds) = arrays(data), (test for _, test in fs.KFold(5).split(data))
    rows = np.concatenate(folds)
    x = x / np.sqrt(np.cov(x[rows].T, aweights=weights[rows], ddof=0).diagonal())

    def error(fold, penalty):
        own = np.setdiff1d(rows, fold)
        roots = np.sqrt(weights[own])[:, None]
        stacked = np.vstack([roots * x[own], np.sqrt(penalty) * np.eye(260)])
        b = np.r_[0, np.linalg.lstsq(stacked, np.r_[roots[:, 0] * y[own], np.zeros(260)], None)[0]]
        if formula == "y ~ .":
            b = ridge_by_least_squares(x[own], y[own], penalty, weights[own], standardize=False)
        return np.average((y[fold] - b[0] - x[fold] @ b[1:]) ** 2, weights=weights[fold])

    expected = [np.mean([error(fold, penalty) for fold in folds]) for penalty in penalties]
    np.testing.assert_allclose(found, expected)


def test_many_columns_tune_on_the_lattice_as_a_refit_would(monkeypatch):
    monkeypatch.setattr(ridge, "MANY_COLUMNS", 5)
    data, cv = simulated(0, 60, np.full(12, 0.3), shared=0.3), fs.KFold(5)
    errors = fs.cross_validate("y ~ .", data, models="ridge", cv=cv).errors["ridge"]
    for split, (fit, error) in enumerate(ridges_tuned_on_the_other_folds(data, cv)):
        assert 10 * np.log10(fit.penalty) == pytest.approx(round(10 * np.log10(fit.penalty)))
        assert errors[split] == pytest.approx(error)


@pytest.mark.parametrize(
    ("rows", "columns", "splits"), [(1000, 2, 50), (1001, 2, 10), (501, 100, 10)]
)
def test_the_default_scheme_repeats_on_small_data_only_and_says_so(rows, columns, splits):
    data = simulated(0, rows, np.zeros(columns))
    result = fs.cross_validate("y ~ .", data, models=["full"])
    assert len(result.errors) == splits
    assert ("past 1,000 rows or 50,000 cells" in " ".join(str(result).split())) == (splits == 10)
    assert len(fs.cross_validate("y ~ .", data, models="full", cv=fs.KFold(10, 2)).errors) == 20


def test_a_long_wait_without_steps_shows_a_clock(monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(progress, "TICK_SECONDS", 0.01)
    with progress.clock("factorising"):
        for _ in range(2000):
            if not stream.getvalue():
                time.sleep(0.01)
    assert "factorising: 00:0" in stream.getvalue()


def test_a_new_model_needs_one_class_and_one_line(mtcars, monkeypatch):
    @dataclass(frozen=True, eq=False)
    class BestSingle(Procedure):
        title, selects = "The best single term", True

        def fit(self, data):
            summary = data.summary
            products = np.abs(summary.root[:, -1] @ summary.root[:, :-1])
            term = int(np.argmax(products / np.sqrt(summary.squares[:-1])))
            return fit_terms(self.spec, self.family, data, (term,))

    monkeypatch.setitem(
        catalogue.CATALOGUE, "single", catalogue.Entry(lambda d: BestSingle(d.spec, d.family))
    )
    report = fs.compare("mpg ~ .", mtcars, models=["single", "full"], cv=4)
    one_term = fs.forward("mpg ~ .", mtcars, max_terms=1)
    assert report.models["single"].params.to_dict() == pytest.approx(one_term.params.to_dict())
    assert report.cv.selection_frequency["single"].sum() == 1 and "keeps wt." in " ".join(
        str(report).split()
    )
    assert (
        report.models["single"].inference().p_value["wt"]
        > one_term.inference(method="naive").p_value["wt"]
    )
    report.plot().draw_without_rendering()

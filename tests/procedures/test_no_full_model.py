"""When there is no full model, and backward selection from a ridge's start."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.loading import build_design
from formulaic_select.procedures.full_model import no_full_model
from formulaic_select.procedures.ridge_start import ridge_start
from formulaic_select.procedures.twins import twins
from tests.helpers import arrays, simulated

seeds = st.integers(0, 10_000)


def wide(seed=0, rows=60, columns=150):
    return simulated(seed, rows, np.r_[2, 2, 2, np.zeros(columns - 3)])


def design_of(formula, data, family="gaussian", weights=None):
    return build_design(formula, data, weights, family=family)


def start_of(formula, data, keep=(), **options):
    design = design_of(formula, data, **options)
    names = np.array(design.spec.layout.names)
    return set(names[list(ridge_start(design.spec, design.family, design, np.isin(names, keep)))])


def test_wide_data_has_no_full_model_whatever_its_rank():
    data = wide()
    assert "no residual degree of freedom" in no_full_model(design_of("y ~ .", data))
    x = arrays(data)[0]
    data.iloc[:, 10:150] = x[:, :10] @ np.random.default_rng(0).normal(size=(10, 140))
    assert "order would decide" in no_full_model(design_of("y ~ .", data))
    assert fs.ols("y ~ .", data).df_resid == 49


def test_an_interactions_empty_cells_leave_the_full_model_standing():
    cell = np.arange(48) % 16
    data = simulated(0, 48, [1]).assign(a=cell // 2, b=(cell + 1) // 2 % 8)
    design = design_of("y ~ factor(a) * factor(b)", data)
    assert design.spec.width == 63 and not no_full_model(design)


@pytest.mark.parametrize(
    ("columns", "flipped", "exists"), [(30, 0, False), (20, 0, True), (30, 90, True)]
)
def test_only_many_columns_that_separate_every_row_are_no_full_model(columns, flipped, exists):
    data = simulated(0, 300, np.zeros(columns))
    data["y"] = (data["x0"] > 0) ^ (np.arange(300) < flipped)
    reason = no_full_model(design_of("y ~ .", data, "binomial"))
    assert not reason if exists else "separate the classes in all 300 rows" in reason
    if not exists:
        assert fs.backward("y ~ .", data, family="binomial").terms == ("x0",)


@given(seeds)
@settings(max_examples=5)
def test_the_start_is_that_of_plain_weighted_ridges(seed):
    data, weights = wide(seed, 40, 70), np.random.default_rng(seed).uniform(0.5, 2, 40)
    both = np.column_stack(arrays(data))
    both = (both - np.average(both, 0, weights)) * np.sqrt(weights)[:, None]
    x, y, left = both[:, :-1] / np.linalg.norm(both[:, :-1], axis=0), both[:, -1], np.arange(70)
    while len(left) > 40 / np.log(41):
        own, penalty = x[:, left], 0.1 * len(left) / 40
        slopes = np.linalg.solve(own.T @ own + penalty * np.eye(len(left)), y @ own)
        left = left[np.argsort(-np.abs(slopes))[: int(0.9 * len(left))]]
    assert start_of("y ~ .", data, weights=weights) == {f"x{j}" for j in left}


@given(seeds)
@settings(max_examples=5)
def test_the_start_holds_margins_and_ignores_units_order_and_reference_levels(seed):
    data = wide(seed).assign(g=list("abcd") * 15)
    data["y"] += 4 * data["x5"] * (data["g"] == "b")
    start = start_of("y ~ . + x5:g", data)
    assert {"x5", "g", "x5:g"} <= start
    other = data.assign(g=data["g"].replace("a", "z"), x0=1e4 * data["x0"], x5=data["x5"] + 50)
    assert start_of("y ~ . + x5:g", other.iloc[:, ::-1]) - {"g:x5"} | {"x5:g"} == start


def test_a_kept_term_is_not_penalised():
    data = wide()
    moved = data.assign(y=data["y"] + 1000 * data["x9"])
    assert start_of("y ~ .", moved, ["x9"]) == start_of("y ~ .", data, ["x9"]) >= {"x0", "x9"}


@pytest.mark.parametrize("criterion", ["ebic", "bic", "aicc"])
@pytest.mark.parametrize("max_terms", [None, 2])
def test_the_search_ends_at_the_best_criterion_of_the_whole_path(criterion, max_terms):
    data = simulated(1, 50, np.r_[np.ones(6), np.zeros(114)])
    x, y = arrays(data)
    penalty = {
        "ebic": lambda rank: rank * np.log(50 * 121**2),
        "bic": lambda rank: rank * np.log(50),
        "aicc": lambda rank: 2 * rank * 50 / (49 - rank),
    }[criterion]

    def cost(columns):
        rss = np.linalg.lstsq(np.c_[np.ones(50), x[:, list(columns)]], y, rcond=None)[1][0]
        return 50 * np.log(rss) + penalty(len(columns) + 1)

    path = [{int(name[1:]) for name in start_of("y ~ .", data)}]
    while path[-1]:
        path.append(min((path[-1] - {j} for j in path[-1]), key=cost))
    best = min((own for own in path if len(own) <= (max_terms or 50)), key=cost)
    fit = fs.backward("y ~ .", data, criterion=criterion, max_terms=max_terms)
    assert set(fit.terms) == {f"x{j}" for j in best}
    assert list(fit.path["df"]) == list(range(len(path[0]) + 1, len(best), -1))
    last = fit.coefficient_path.iloc[-1].dropna()
    pd.testing.assert_series_equal(last[fit.params.index], fit.params, check_names=False)


def test_backward_sees_through_a_column_that_mimics_the_sum_of_the_true_ones():
    data = simulated(0, 100, np.r_[np.ones(5), np.zeros(195)])
    data["x5"] = data.iloc[:, :5].sum(axis=1) + 0.8 * data["x5"]
    assert "x5" in fs.forward("y ~ .", data).terms
    assert fs.backward("y ~ .", data).terms == ("x0", "x1", "x2", "x3", "x4")


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_glm_finds_its_terms_and_is_not_misled_by_its_offset(family):
    data, random = wide(0, 120, 150), np.random.default_rng(1)
    eta = data["x0"] + data["x1"]
    if family == "binomial":
        data["y"] = random.logistic(2 * eta + data["x7"]) > 0
    else:
        data["y"] = random.poisson(np.exp(eta / 2 + data["x7"]))
    assert fs.backward("y ~ . + offset(x7)", data, family=family).terms == ("x0", "x1")


@pytest.mark.parametrize("criterion", ["p_value", "cv", "adj_r2"])
def test_the_other_criteria_start_from_a_ridge_too(criterion):
    assert {"x0", "x1", "x2"} <= set(fs.backward("y ~ .", wide(), criterion=criterion).terms)


def test_a_saturated_table_loses_only_its_highest_interaction():
    a, b, c = np.array(list("pqrs"))[np.indices((4, 4, 2)).reshape(3, -1)]
    counts = np.random.default_rng(0).poisson(np.where(a == b, 100, 20))
    data = pd.DataFrame({"a": a, "b": b, "c": c, "y": counts})
    assert len(start_of("y ~ a * b * c", data, family="poisson")) == 6
    assert fs.backward("y ~ a * b * c", data, family="poisson").terms == ("a", "b", "a:b")


def test_every_training_set_makes_its_own_start():
    data, cv = simulated(0, 45, np.zeros(200)), fs.KFold(3)
    errors = [
        np.mean((data["y"][test] - model.predict(data.iloc[test])) ** 2)
        for train, test in cv.split(data)
        for model in [fs.backward("y ~ .", data.iloc[train], criterion="bic")]
    ]
    found = fs.cross_validate("y ~ .", data, models=["backward"], criterion="bic", cv=cv)
    np.testing.assert_allclose(found.errors["backward"], errors)
    assert fs.backward("y ~ .", wide()).error_by_size(cv=5).best == 3


def test_the_search_pickles():
    fit = fs.backward("y ~ .", wide())
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fit)).path, fit.path)


def test_twins_are_the_unselected_columns_that_equal_a_selected_one():
    data = wide().assign(g=list("abc") * 20)
    data = data.assign(x7=data["x0"], x8=3 - 2 * data["x0"], x9=1.0 * (data["g"] == "c"))
    data["x10"] = data["x1"] + 1e-3 * data["x10"]
    design = design_of("y ~ .", data)
    terms = tuple(design.spec.find("terms", ["x0", "x1", "g"]))
    assert twins(design, terms) == {"x0": ["x7", "x8"], "g[T.c]": ["x9"]}

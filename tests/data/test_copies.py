"""Copies that were put in are found, and rows that match by chance are left alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.data.copies import find_copies
from formulaic_select.data.labels import identical_rows
from tests.helpers import simulated


def labels_of(table):
    """The response is the last column."""
    with np.errstate(all="raise"):
        x, y = np.asfortranarray(table[:, :-1], float), table[:, -1].astype(float)
        return find_copies(x, y, identical_rows(x, y))


def dummies(random, rows, levels):
    return np.eye(levels)[random.integers(levels, size=rows)][:, 1:]


def correlated(random, rows, columns, shared):
    own = np.sqrt(1 - shared) * random.normal(size=(rows, columns))
    return own + np.sqrt(shared) * random.normal(size=(rows, 1))


def mostly_zero(random, rows, columns):
    return random.lognormal(size=(rows, columns)) * (random.random((rows, 1)) < 0.6)


def trials(random, cells, repeats, columns):
    x = np.repeat(random.normal(size=(cells, columns)), repeats, axis=0)
    return np.c_[x, 2 * x[:, 0] > random.logistic(size=len(x))]


def replicates(random, cells, repeats, noise, decimals):
    x = np.repeat(random.normal(size=(cells, 2)), repeats, axis=0)
    return np.c_[x, random.normal(5 * x[:, 0], noise).round(decimals)]


def heaped_prices(random):
    size = random.integers(20, 200, 5000)
    rate = random.choice(random.lognormal(3, 0.3, 40).round(1), 5000)
    return np.log(np.c_[size, (size * rate).round()])


WIDE = {
    "Gaussian": lambda r: r.normal(size=(60, 201)),
    "a few rows a column": lambda r: r.normal(size=(60, 21)),
    "binary": lambda r: 1.0 * (r.random((60, 301)) < 0.3),
    "genotypes": lambda r: np.c_[r.integers(3, size=(60, 300)), r.normal(size=60)],
    "rounded": lambda r: r.normal(size=(100, 301)).round(1),
    "skewed": lambda r: r.lognormal(0, 2, size=(60, 101)),
}
TALL = {
    "narrow": lambda r: r.normal(size=(2000, 3)),
    "factors": lambda r: np.c_[dummies(r, 80, 5), dummies(r, 80, 4), r.normal(size=(80, 2))],
    "a wild value": lambda r: np.c_[np.r_[1e12, r.normal(size=199)], r.integers(2, size=200)],
    "far from zero": lambda r: np.c_[1.7e18 + 1e3 * r.integers(2, size=99), r.normal(size=(99, 2))],
}
BY_CHANCE = {
    "survey": lambda r: r.integers(3, size=(400, 4)),
    "correlated survey": lambda r: (1.2 * correlated(r, 300, 8, 0.7)).round().clip(-2, 2),
    "measurements": lambda r: correlated(r, 150, 4, 0.9).round(1),
    "many measurements": lambda r: correlated(r, 1000, 3, 0.95).round(1),
    "zeros": lambda r: np.c_[r.integers(2000, 2005, 200), mostly_zero(r, 200, 3)],
    "logs of zeros": lambda r: np.log(mostly_zero(r, 200, 3) + 0.1),
    "a capped scale": lambda r: np.minimum(correlated(r, 200, 3, 0.9), 1),
    "sparse": lambda r: np.c_[r.random((100, 200)) < 0.01, r.random(100) < 0.3],
    "trials": lambda r: trials(r, 6, 20, 1),
    "pairs of trials": lambda r: trials(r, 30, 2, 1),
    "trials of many columns": lambda r: trials(r, 20, 5, 12),
    "replicates": lambda r: replicates(r, 10, 3, 0.3, 1),
    "precise replicates": lambda r: replicates(r, 50, 2, 0.1, 2),
    "timestamps": lambda r: np.c_[1.7e18 + 1e9 * np.arange(500), r.integers(2, size=500)],
    "a wild value": lambda r: np.c_[np.r_[1e12, r.normal(size=199)], r.integers(2, size=200)],
    "a response that a column decides": lambda r: r.integers(3, size=(400, 4))[:, [0, 1, 2, 3, 3]],
    "prices that heap for each size": heaped_prices,
    "a rare event": lambda r: np.c_[r.integers(6, size=(5000, 4)), r.random(5000) < 0.005],
    "mixed units": lambda r: r.normal(size=(400, 4)) * r.choice([1, 1e8], (400, 1)),
    "a curve": lambda r: r.uniform(1, 2, (200, 1)) ** np.arange(1, 14),
    "spectra": lambda r: r.normal(size=(200, 4)) @ r.normal(size=(4, 100)),
    "clusters": lambda r: r.normal(size=(100, 30)) + 1000 * r.integers(2, size=(100, 1)),
}
SPOILS = {
    "exact": lambda rows: rows,
    "float32": lambda rows: rows.astype(np.float32),
    "rounded": lambda rows: rows.round(2),
    **{f"shifted by {s}": lambda rows, s=s: rows + s for s in (1e-12, 1e-7, 1e-5, 1e-2)},
}


@pytest.mark.parametrize("spoil", SPOILS)
@pytest.mark.parametrize("kind", WIDE)
def test_near_copies_in_wide_data_are_found(kind, spoil):
    table = WIDE[kind](np.random.default_rng(100))
    found = labels_of(np.r_[table, SPOILS[spoil](table[[7]])])
    assert found.tolist() == [*range(len(table)), 7]


@pytest.mark.parametrize("kind", TALL)
def test_copies_in_tall_data_count_once_they_are_many(kind):
    table = TALL[kind](np.random.default_rng(100))
    rows, some = len(table), len(table) // 8
    assert labels_of(np.r_[table, table[:1]]).tolist() == [*range(rows + 1)]
    assert labels_of(np.r_[table, table[:some]]).tolist() == [*range(rows), *range(some)]


@pytest.mark.parametrize("kind", BY_CHANCE)
def test_chance_matches_are_no_copies(kind):
    for seed in range(100, 105):
        table = BY_CHANCE[kind](np.random.default_rng(seed))
        assert labels_of(table).tolist() == list(range(len(table)))


@given(st.sampled_from([*WIDE, *BY_CHANCE]), st.integers(2, 5), st.integers(0, 99))
def test_a_table_entered_several_times_has_the_units_of_one(kind, times, seed):
    random = np.random.default_rng(seed)
    table = (WIDE | BY_CHANCE)[kind](random)
    if kind not in ("mixed units", "a wild value") and len(np.unique(table, axis=0)) >= 24:
        shuffled = random.permutation(np.tile(table, (times, 1)))
        found = labels_of(shuffled)
        assert set(np.bincount(found)) == {times}
        originals = np.unique(found, return_index=True)[1]
        np.testing.assert_array_equal(shuffled[originals][found], shuffled)


@pytest.mark.parametrize("times", [2, 10, 100])
def test_rounded_rows_that_were_drawn_again_are_copies_however_often(times):
    random = np.random.default_rng(0)
    table = np.c_[random.integers(20, size=(1000, 2)), random.normal(size=(1000, 2)).round(1)]
    drawn = table[random.integers(1000, size=1000 * times)]
    assert labels_of(drawn).max() + 1 == len(np.unique(drawn, axis=0))


def test_an_oversampled_class_is_found():
    random = np.random.default_rng(0)
    table = np.c_[random.normal(size=(1000, 3)), np.arange(1000) < 20]
    drawn = random.integers(20, size=960)
    assert labels_of(np.r_[table, table[drawn]]).tolist() == [*range(1000), *drawn]


def test_every_row_with_a_noisy_twin():
    random = np.random.default_rng(0)
    table = random.normal(size=(60, 201))
    assert labels_of(np.r_[table, random.normal(table, 0.005)]).tolist() == [*range(60)] * 2


def test_copies_cluster_the_errors_and_groups_stand_in_their_place():
    data = simulated(0, 40, [1, 0])
    twice = pd.concat([data, data], ignore_index=True)
    fit, once = fs.ols("y ~ .", twice), fs.ols("y ~ .", data)
    np.testing.assert_allclose(fit.bse, once.bse)
    assert fit.nobs == 80 and fs.ols("y ~ .", twice, groups=np.arange(80) // 2).checks.empty


def test_two_cars_with_one_engine_are_no_copies(mtcars):
    assert "copies" not in fs.ols("hp ~ cyl + drat", mtcars).checks


@pytest.mark.parametrize("rows", [30, 2500, 2501])
def test_a_doubled_table_has_the_errors_of_one_whatever_its_size_and_other_columns(rows):
    data = simulated(0, rows, [1])
    twice = pd.concat([data, data]).assign(u=np.arange(2 * rows) / 7, v=np.arange(2 * rows) % 9)
    formula = f"y ~ {data.columns.drop('y')[0]}"
    np.testing.assert_allclose(fs.ols(formula, twice).bse, fs.ols(formula, data).bse)


@pytest.mark.parametrize("varying", [1, 3])
def test_the_years_of_one_person_are_no_copies_for_sharing_a_large_factors_zeros(varying):
    random, person = np.random.default_rng(0), np.repeat(np.arange(200), 6)
    traits, member = random.normal(size=(200, 4))[person], (random.random(200) < 0.3)[person]
    table = np.column_stack([np.eye(200)[person, 1:], traits, random.normal(size=(1200, varying))])
    assert labels_of(np.column_stack([table, member])).max() == 1199

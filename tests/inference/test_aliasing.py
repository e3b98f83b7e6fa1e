"""A coefficient has a p-value only if it is the same whichever aliased column gives way."""

import numpy as np
import pytest

import formulaic_select as fs
from tests.helpers import simulated

PERSON = np.arange(120) % 12


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_trait_of_persons_beside_their_effects_has_an_estimate_and_no_test(family):
    data = simulated(0, 120, [1]).assign(person=PERSON, tall=1.0 * (PERSON >= 9))
    data["y"] = np.random.default_rng(0).poisson(np.exp(1 + data.x0 / 2 + data.tall))
    fit = fs.glm("y ~ tall + x0 + factor(person)", data, family=family)
    table, tall_persons = fit.inference(), [f"factor(person)[T.{n}]" for n in (9, 10, 11)]
    assert list(table.index[table.p_value.isna()]) == ["tall", *tall_persons]
    assert table.estimate["tall"] > 0 and np.isnan(table.lower["tall"])
    assert fit._fitted.inference.aliasing.terms == [("tall", "factor(person)")]


def test_untested_coefficients_are_those_that_move_with_the_order_of_the_terms():
    for seed in range(5):
        random, data = np.random.default_rng(seed), simulated(seed, 40, np.ones(6))
        mix = random.normal(size=6) * random.permutation([1, 1, 1, 0, 0, 0])
        data["total"] = data.iloc[:, :6] @ mix + seed % 2
        terms = data.columns.drop("y")
        one, other = (fs.ols(f"y ~ {' + '.join(own)}", data) for own in (terms, terms[::-1]))
        is_same = np.isclose(one.params, other.params[one.params.index])
        assert one.inference().p_value.notna().tolist() == is_same.tolist()


def test_a_cell_without_rows_costs_no_other_test(shop):
    data = shop[(shop.region != "west") | (shop["size"] == "large")]
    fit = fs.ols("sales ~ region * size", data)
    assert fit.params.isna().sum() == fit.inference().p_value.isna().sum() == 1

"""Held-out errors belong to the model, and not to the way in which its factors are coded."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formulaic_select as fs

RIGHT_SIDES = [
    "x + {a}",
    "x + {a} + {b}",
    "x * {a} + {b}",
    "{a} * {b} + x",
    "{a} * {b} * x",
    "{a}:{b} + x",
    "{a} + {a}:x",
    "{a} + {a}:{b}",
    "0 + {a} + x",
    "0 + {a} + {b} + x",
    "0 + {a} * {b}",
    "0 + x + {a}:x",
]
CODINGS = ["{}", "C({}, Sum)", "C({}, Helmert)", "C({}, Poly)"]
ROWS, HELD_OUT = 150, 30


def with_rare_levels(seed):
    """The held-out rows alone have the levels p of a and u of b, and the pair of q and v."""
    random = np.random.default_rng(seed)
    a, b = random.choice(list("qrs"), ROWS), random.choice(list("vw"), ROWS)
    b[a == "q"] = "w"
    a[:HELD_OUT], b[:HELD_OUT] = (
        np.resize(list("pqrsq"), HELD_OUT),
        np.resize(list("uvw"), HELD_OUT),
    )
    x = random.normal(3, 1, ROWS)
    y = 0.3 * x + (a == "r") - (b == "v") + 2 * random.normal(size=ROWS)
    return pd.DataFrame({"a": a, "b": b, "x": x, "y": y, "w": random.uniform(0.2, 3, ROWS)})


def errors(data, right, a, b, **options):
    split = [(np.arange(HELD_OUT, ROWS), np.arange(HELD_OUT))]
    formula = f"y ~ {right.format(a=a.format('a'), b=b.format('b'))}"
    return fs.cross_validate(formula, data, cv=split, **options).errors.to_numpy()


@pytest.mark.parametrize("right", RIGHT_SIDES)
@settings(max_examples=4)
@given(
    st.integers(0, 999),
    st.permutations("pqrs"),
    st.permutations("uvw"),
    st.tuples(*[st.sampled_from(CODINGS)] * 2),
    st.sampled_from([None, "w"]),
)
def test_least_squares_errors_ignore_the_coding(right, seed, first, second, codings, weights):
    data, options = with_rare_levels(seed), {"models": ["full", "forward", "backward"]}
    other = data.assign(a=pd.Categorical(data.a, first), b=pd.Categorical(data.b, second))
    np.testing.assert_allclose(
        errors(other, right, *codings, weights=weights, **options),
        errors(data, right, "{}", "{}", weights=weights, **options),
        rtol=1e-6,
    )


@pytest.mark.parametrize("right", RIGHT_SIDES[:4])
@settings(max_examples=3)
@given(st.integers(0, 999), st.permutations("pqrs"), st.sampled_from(CODINGS))
def test_binomial_errors_ignore_the_coding(right, seed, order, coding):
    data = with_rare_levels(seed).assign(y=lambda own: own.y > own.y.median())
    options = {"family": "binomial", "models": ["full", "backward"]}
    other = data.assign(a=pd.Categorical(data.a, order))
    np.testing.assert_allclose(
        errors(other, right, coding, coding, **options),
        errors(data, right, "{}", "{}", **options),
        rtol=1e-4,
    )


@pytest.mark.parametrize("right", [*RIGHT_SIDES, "x + {a} + {b} + nest + flag + w", "{a} * w + x"])
@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@settings(max_examples=2)
@given(st.integers(0, 999), st.permutations("pqrs"), st.sampled_from(CODINGS))
def test_a_searchs_criterion_is_each_models_validated_error(right, family, seed, order, coding):
    data = with_rare_levels(seed)
    data = data.assign(nest=data.a.isin(["p", "r"]), flag=(data.b == "v") | (data.index < 5))
    data["y"] += 2 * data.x * (data.a == "s") + 3 * data.w + 3 * (data.b == "v") * (data.a == "r")
    data = data.assign(a=pd.Categorical(data.a, order), y=data.y.abs().round())
    formula = f"y ~ {right.format(a=coding.format('a'), b='b')}"
    options = {"cv": [(np.arange(HELD_OUT, ROWS), np.arange(HELD_OUT))], "family": family}
    for search in fs.forward, fs.backward:
        found = search(formula, data, criterion="cv", **options)
        terms, start = set(found.terms), "0" if right.startswith("0") else "1"
        # A term that adds no rank leaves before any model is priced.
        for step in found.path.drop_duplicates("df", keep="last")[::-1].itertuples():
            model = f"y ~ {' + '.join([start, *sorted(terms)])}"
            errors = fs.cross_validate(formula, data, models={"own": model}, **options).errors
            assert step.criterion == pytest.approx(errors["own"].iloc[0], rel=1e-6)
            terms ^= {step.term}

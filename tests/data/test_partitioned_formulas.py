"""A formula means the same on partitions as on all the rows, or else it is refused."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import formulaic_select as fs
from formulaic_select.partitioned.level_counts import LevelCounts
from tests.partitioned import in_partitions, survey_rows

WHOLE = survey_rows()
ROW = WHOLE.index.to_numpy()


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def outcome(formula, data, **options):
    """All that the formula decides, or else the refusal."""
    try:
        fit = fs.ols(formula, data, vcov="ordinary", missing="drop", **options)
    except fs.FormulaicSelectError as refusal:
        return str(refusal).removesuffix(' Or pass missing="impute".'), pd.Series()  # Dask cannot
    spec, sample = fit._design.spec, fit._design.sample
    counts = {v: getattr(own, "counts", None) for v, own in spec.layout.encoders.items()}
    facts = fit.nobs, sample.missing, sample.weightless, sample.gaps, spec.left_out, counts
    return facts, fit.params


def assert_same(formula, whole, lazy=None, **options):
    found = outcome(formula, in_partitions(whole) if lazy is None else lazy, **options)
    expected = outcome(formula, whole, **options)
    assert found[0] == expected[0]
    pd.testing.assert_series_equal(found[1], expected[1], rtol=1e-7)


def softened(x):
    return np.tanh(x / 3)


@pytest.mark.parametrize(
    "formula",
    [
        "scale(y) ~ center(x) + standardize(z, ddof=1) + scale(u, center=FALSE)",
        "y ~ scale(cbind(x, z)) + poly(u, 2, raw=TRUE)",
        "y ~ poly(x, z, degree=3) + poly(exp(2 * u), 6)",
        "y ~ poly(scale(x), 2) + I(x > mean(x)) + I(z / sum(z) + var(u))",
        "y ~ I((x - min(x)) / (max(x) - min(x)))",
        "y ~ cut(x, 3) + cut(z, c(-9, 0, 9))",
        "y ~ bs(x, knots=c(1, mean(x))) + ns(z, knots=0) + cr(u, knots=0)",
        "y ~ te(bs(z), bs(u))",
        "y ~ 0 + relevel(g, 'd') * factor(year) + x",
        "y ~ C(g, contr.sum) + C(year) + I(ordered(site) > 12)",
        "y ~ factor(g, levels=c('d', 'c', 'b', 'a')) + as.character(year)",
        "y ~ ifelse(is.na(x), 0, x) + ifelse(z > 0, x, u) + I(g %in% c('a', 'd'))",
        "I(y > 1) ~ softened(x) + g.str.upper() + factor(x.astype(int) // 3) + x.fillna(0)",
        "y ~ log(z) + sqrt(u) + x",
        "y ~ poly(year, 2)",
        "y ~ factor(g, levels=c('a', 'b'))",
        "y ~ relevel(g, 'e') + offset(g)",
        "g ~ z",
        "I(0 * y) ~ z",
    ],
)
def test_expressions(formula):
    assert_same(formula, WHOLE, weights="w")


@pytest.mark.parametrize(
    "term",
    [
        "ns(x, df=4)",
        "cut(x, quantile(x))",
        "I(x - x.mean())",
        "I(year - year.min())",
        "x.fillna(x.median())",
        "z.clip(upper=z.quantile(0.99))",
        "z.cumsum()",
        "z.rank()",
        "z.groupby(g).transform('mean')",
        "z.pipe(scale)",
        "scale(z, center=z.mean())",
        "scale(z.diff())",
        "I(site %in% round(z))",
        "interaction(g, year)",
    ],
)
def test_what_needs_all_rows_is_refused(term):
    with pytest.raises(fs.FormulaicSelectError, match="Dask DataFrame") as refusal:
        fs.ols(f"y ~ u + {term}", in_partitions(WHOLE))
    assert str(refusal.value).startswith(term)


def text(values):
    return pd.Series(values, dtype="string")


@pytest.mark.parametrize(
    "column",
    [
        np.full(300, np.nan),
        np.where(ROW < 90, np.nan, 1.0),
        np.where(ROW < 90, np.nan, ROW // 200),
        np.where(WHOLE.x.isna(), ROW, np.where(ROW == 3, np.nan, 1.0)),
        np.where(ROW == 160, np.inf, ROW % 7),
        np.where(ROW == 10, np.inf, ROW % 7),
        np.where(ROW == 0, 1.0, np.where(ROW == 160, 2.0, np.nan)),
        (WHOLE.z + WHOLE.u).astype("float32"),
        pd.Series(ROW % 3 == 0, dtype="boolean").mask(ROW < 90),
        text(np.where(ROW == 160, "dropped", np.where(ROW == 7, "weightless", ROW % 2 == 0))),
        text(np.where(ROW < 90, " ", np.where(ROW % 2, "p", "q"))),
        text([f"id{row}" if row % 9 else None for row in ROW]),
        text([f"id{row % 100}" for row in ROW]),
        text(np.where(ROW == 299, "?", ROW % 20)),
        text(np.where(ROW < 90, "Yes", np.where(ROW % 2, "yes", "no"))),
        pd.Categorical(np.where(ROW < 90, "lo", "hi"), ["unused", "lo", "hi"]),
        pd.to_datetime(ROW % 5, unit="D"),
    ],
)
def test_columns_under_the_dot(column):
    assert_same("y ~ . - site", WHOLE.assign(extra=column), weights="w")


def test_columns_under_the_dot_are_judged_on_the_rows_that_have_a_response():
    whole = WHOLE.assign(
        y=WHOLE.y.mask(ROW < 200),
        label=text(np.where(ROW < 200, "unknown", [f"id{row}" for row in ROW])),
        code=text([f"{1000 + row}-AB" for row in ROW]),
        day=text(pd.to_datetime(ROW, unit="D").strftime("%Y-%m-%d")),
        batch=np.minimum(ROW, 150),
        rownames=ROW,
    )
    assert_same("y ~ . - site", whole)
    assert fs.ols("y ~ . - site", in_partitions(whole)).terms == ("x", "z", "u", "g", "w")


def test_text_and_dates_in_expressions():
    whole = WHOLE.assign(g=WHOLE.g.mask(ROW < 90), day=pd.to_datetime(ROW * 3, unit="D"))
    assert_same("y ~ g.fillna('none') + as.numeric(day - min(day)) + factor(day.dt.year)", whole)


def test_unknown_categories_are_sorted():
    lazy = in_partitions(WHOLE).astype({"g": "category"})
    assert not lazy.g.cat.known
    assert_same("y ~ x * g + I(g == 'a'):z", WHOLE, lazy)


def test_a_column_of_two_kinds_is_refused():
    whole = WHOLE.assign(mixed=pd.Series([row if row < 90 else "a" for row in ROW], dtype=object))
    with dask.config.set({"dataframe.convert-string": False}):
        assert "numbers in some partitions" in outcome("y ~ mixed", in_partitions(whole))[0]
        lists = WHOLE.assign(lists=[[row] for row in ROW])
        assert_same("y ~ x + lists", lists)


def test_many_labels_are_sampled_and_their_number_estimated():
    labels = pd.Series([f"id{row}" for row in range(60_000)], dtype=object)
    counts = LevelCounts.of(labels[:40_000]) + LevelCounts.of(labels[20_000:])
    assert len(counts.counts) == 10_001
    assert counts.tally().distinct == pytest.approx(60_000, rel=0.03)
    whole = pd.DataFrame(
        {"y": np.arange(24_000) % 7, "x": np.arange(24_000), "id": labels[:24_000]}
    )
    assert_same("y ~ .", whole, dd.from_pandas(whole, npartitions=2))


@settings(max_examples=6)
@given(st.lists(st.integers(0, 300), max_size=11), st.integers(0, 99))
def test_any_cuts_give_the_same_fit(cuts, seed):
    random = np.random.default_rng(seed)
    start = random.integers(250)
    whole = WHOLE.assign(u=WHOLE.u.mask((start < ROW) & (start + 50 > ROW)))
    lazy = in_partitions(whole, [0, *sorted(cuts), 300])
    assert_same("y ~ . - site - z + poly(z, 3) + scale(x):g", whole, lazy, weights="w")

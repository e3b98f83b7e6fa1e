"""A Dask DataFrame gives the answers of the same rows in memory."""

import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client

import formulaic_select as fs
from formulaic_select.loading import build_design
from formulaic_select.partitioned import rows as partitioned_rows
from formulaic_select.partitioned import used_rows
from tests.partitioned import READS, in_partitions, survey_rows

FORMULA = "y ~ scale(x) + poly(z, 2) + u * g + offset(u / 2)"


@pytest.fixture(autouse=True)
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(scope="module")
def whole():
    return survey_rows()


@pytest.fixture
def lazy(whole):
    READS.clear()
    return in_partitions(whole)


@pytest.mark.parametrize("groups", [None, "site"])
@pytest.mark.parametrize("model", [fs.ols, fs.backward, fs.best_subset])
def test_estimates_and_intervals_are_those_in_memory(whole, lazy, model, groups):
    found, expected = (model(FORMULA, data, weights="w", groups=groups) for data in (lazy, whole))
    pd.testing.assert_frame_equal(found.inference(), expected.inference(), rtol=1e-7)
    pd.testing.assert_series_equal(found.statistics, expected.statistics, rtol=1e-9)
    assert found.glance.errors == ("clustered" if groups else "robust")
    assert str(found).splitlines()[2] == str(expected).splitlines()[2]


def test_effect_anova_and_learnability_are_those_in_memory(whole, lazy):
    def answers(data):
        yield fs.effect("y ~ x + z + u + g", data, of="u").inference()
        yield fs.ols(FORMULA, data).anova()
        yield fs.learnability(FORMULA, data, weights="w").summary

    for found, expected in zip(answers(lazy), answers(whole), strict=True):
        pd.testing.assert_frame_equal(found, expected, rtol=1e-7)


def test_sums_over_many_rows(monkeypatch):
    """Past some size, rows are summed in pieces, and degrees of freedom are bounded."""
    random = np.random.default_rng(0)
    tall = pd.DataFrame(random.normal(size=(2500, 3)), columns=["y", "x", "z"])
    tall = tall.assign(y=tall.x + tall.y * tall.z, w=random.uniform(0.5, 2, 2500))
    exact = fs.ols("y ~ x + z", tall, weights="w")
    exact_table, lazy = exact.inference(), dd.from_pandas(tall, npartitions=3)
    monkeypatch.setattr("formulaic_select.inference.covariance.MOST_EXACT_WORK", 0)
    bounded = fs.ols("y ~ x + z", tall, weights="w")
    np.testing.assert_allclose(bounded.bse, exact.results.HC2_se, rtol=1e-9)
    pd.testing.assert_frame_equal(bounded.inference(), exact_table, rtol=1e-4)
    found, expected = (fs.learnability("y ~ x + z", data, weights="w") for data in (lazy, tall))
    pd.testing.assert_frame_equal(found.summary, expected.summary, rtol=1e-9)


def dealt_folds(lazy, whole, k, groups=None):
    """The pairs of row numbers that the partitions are split into."""
    design = build_design("y ~ x + z + g", lazy, groups=groups).resampled(k, 0)
    design.expect_folds()
    reader, assignment, labels = design.source.reader, design.source.splits[0].assignment, []
    for number, start in reader.starts.items():
        chunk = reader.read(design.source.partitions.parts[number].compute(), number)
        labels += assignment.folds(chunk, start, 0).tolist()
    rows, labels = np.flatnonzero(fs.ols("y ~ x + z + g", whole).used), np.array(labels)
    return [(rows[labels != fold], rows[labels == fold]) for fold in range(k)]


@pytest.mark.parametrize(("k", "groups"), [(3, None), (12, None), (10, "site")])
def test_errors_are_those_in_memory_on_the_same_folds(whole, lazy, k, groups):
    pairs = dealt_folds(lazy, whole, k, groups)  # memory refuses pairs that part a group
    if groups is None:
        assert np.ptp([len(test) for _, test in pairs]) <= 1
    frames = (lazy, k), (whole, pairs)
    options = {"models": ["full", "forward"], "groups": groups}
    found, expected = (fs.cross_validate("y ~ x + z + g", d, cv=cv, **options) for d, cv in frames)
    pd.testing.assert_frame_equal(found.summary, expected.summary, rtol=1e-7)
    for model in fs.ridge, fs.lasso:
        found, expected = (model("y ~ x + z + g", d, cv=cv, groups=groups) for d, cv in frames)
        pd.testing.assert_frame_equal(found.curve, expected.curve, rtol=1e-6)


def test_many_groups_are_counted_and_kept_whole(whole, lazy, monkeypatch):
    monkeypatch.setattr(used_rows, "MOST_COUNTED_GROUPS", 5)
    monkeypatch.setattr(partitioned_rows, "MOST_COUNTED_GROUPS", 5)
    monkeypatch.setattr("formulaic_select.partitioned.dask_frames.MOST_DEALT_GROUPS", 2)
    assert f"in {whole.site.nunique()} groups" in str(fs.ols("y ~ z", lazy, groups="site"))
    sites = [set(whole.site.iloc[test]) for _, test in dealt_folds(lazy, whole, 3, "site")]
    assert sum(map(len, sites)) == len(set.union(*sites))


@pytest.mark.parametrize(
    ("passes", "work"),
    [
        (2, lambda data: fs.backward(FORMULA, data).params),
        (2, lambda data: fs.forward(FORMULA, data, criterion="cv").params),
        (2, lambda data: str(fs.ridge(FORMULA, data))),
        (2, lambda data: str(fs.cross_validate(FORMULA, data, criterion="cp", cv=3))),
        (2, lambda data: fs.forward("y ~ . - site + factor(year)", data.assign(no=np.nan)).params),
        (3, lambda data: str(fs.effect("y ~ x + z + u", data, of="u", criterion="cv"))),
        (3, lambda data: str(fs.compare(FORMULA, data, keep="scale(x)", cv=3))),
        (3, lambda data: str(fs.compare(FORMULA, data, groups="site", cv=3))),
        (4, lambda data: str(fs.compare("y ~ I((x - mean(x)) / sd(x)) + z", data, cv=3))),
    ],
)
def test_passes(lazy, passes, work):
    work(lazy)
    assert READS.count(0) == passes


def test_a_search_alone_makes_no_folds(lazy):
    assert not fs.backward(FORMULA, lazy)._design.source.splits


def test_the_seed_alone_decides_the_report(lazy):
    def report(seed=0):
        found = fs.compare(FORMULA, lazy, groups="site", cv=fs.KFold(3, 2), seed=seed)
        return found.cv.summary.to_numpy().tolist(), found.full.bse.tolist()

    alone = report()
    with dask.config.set(scheduler="threads"), np.errstate(all="raise"):
        assert report() == alone
    local = {"host": "127.0.0.1", "dashboard_address": None, "processes": False, "protocol": "tcp"}
    cluster = Client(n_workers=2, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **local)
    with cluster, dask.config.set(scheduler=cluster):
        assert report() == alone
    assert report(seed=1) != alone


def test_held_out_rows_may_be_in_either_kind_of_frame(whole, lazy):
    def tested(data, test):
        found = fs.cross_validate(FORMULA, data, test=test, models=["full"], weights="w", cv=3)
        return found.summary["test_mse"].tolist()

    assert tested(lazy, lazy) == pytest.approx(tested(whole, whole))
    new = whole.assign(g=whole.g.mask(whole.index < 9, "new"))
    assert tested(whole, in_partitions(new)) == pytest.approx(tested(whole, new))
    assert tested(lazy, whole[:90]) == pytest.approx(tested(whole, whole[:90]))


def test_predictions_are_lazy(whole, lazy):
    fit = fs.ols(FORMULA, lazy)
    READS.clear()
    predicted = fit.predict(lazy)
    assert isinstance(predicted, dd.Series) and not READS
    pd.testing.assert_series_equal(predicted.compute(), fs.ols(FORMULA, whole).predict(whole))
    with pytest.raises(fs.FormulaicSelectError, match="lacks the column 'z'"):
        fit.predict(lazy.drop(columns="z"))


@pytest.mark.parametrize("model", [fs.backward, fs.compare, fs.learnability])
def test_a_pickled_result_prints_and_holds_no_rows(whole, model):
    result = model("y ~ np.exp(z) + u", dd.from_pandas(whole, npartitions=3))
    stored = pickle.dumps(result)
    assert not any(value.tobytes() in stored for value in whole.z.to_numpy())
    assert str(pickle.loads(stored)) == str(result)


def test_the_report_says_what_it_leaves_out(lazy):
    report = fs.compare("y ~ z + u", lazy, groups="site", cv=3)
    text = " ".join(str(report).split())
    assert report.checks.empty and report.learnability is None
    assert "order was not examined" in text


@pytest.mark.parametrize(
    ("words", "work"),
    [
        ("A poisson model needs", lambda data: fs.glm("w ~ z", data, family="poisson")),
        ("A binomial model needs", lambda data: fs.forward("ifelse(y > 0, 'a', 'b') ~ z", data)),
        ("not a number or KFold", lambda data: fs.ridge("y ~ z", data, cv=fs.LeaveOneOut())),
        ("at least 3 folds", lambda data: fs.compare("y ~ z", data, cv=2)),
        ("at least 10 groups", lambda data: fs.ridge("y ~ z", data, groups="g", cv=10)),
        ("A study needs", lambda data: fs.resampling_study("y ~ z", data)),
        ("resid needs", lambda data: fs.ols("y ~ z", data).resid),
        ("one value a row needs", lambda data: fs.ols("y ~ z", data).diagnostics),
        ("predict_interval needs", lambda data: fs.ols("y ~ z", data).predict_interval(data)),
        ("unlike metric='r2'", lambda data: fs.learnability("I(y > 0) ~ z", data)),
        ("must be a column's name", lambda data: fs.ols("y ~ z", data, weights=data.w)),
        ("more than 301 rows", lambda data: fs.ols("y ~ factor(z)", data)),
        ("the data has 0", lambda data: fs.ols("y ~ z", data[data.z > 99])),
        ("offset is taken off", lambda data: fs.ols("y ~ z + offset(u)", data.assign(y=data.u))),
    ],
)
def test_refusals(lazy, words, work):
    with pytest.raises(fs.FormulaicSelectError, match=words):
        work(lazy)


@pytest.mark.parametrize("second", [slice(8, 48), slice(10, 60)])
def test_a_frame_that_changes_between_passes_is_refused(whole, second):
    reads = iter([slice(8, 58), second])
    changing = dd.from_map(lambda _: whole[next(reads)], [0], meta=whole[:0])
    with pytest.raises(fs.FormulaicSelectError, match="other rows than when it was first read"):
        fs.ols("y ~ z", changing)


@pytest.mark.parametrize("groups", [None, "site"])
def test_the_order_of_rows_in_a_partition_changes_nothing(lazy, groups):
    random = np.random.default_rng(0)
    restless = lazy.map_partitions(lambda part: part.take(random.permutation(len(part))))
    found, expected = (fs.ridge("y ~ z + g", d, groups=groups, cv=3) for d in (restless, lazy))
    pd.testing.assert_frame_equal(found.curve, expected.curve, rtol=1e-9)


def answers(rows, questions, seed=0):
    values = np.random.default_rng(seed).integers(4, size=(rows, questions))
    return pd.DataFrame(values).add_prefix("q").rename(columns={"q0": "y"})


def test_identical_answers_to_a_survey_fall_in_folds_at_random():
    data = answers(4000, 2)
    lazy = dd.from_pandas(data, npartitions=8)
    errors = fs.cross_validate("y ~ q1", lazy, models="full", cv=fs.KFold(10, 3)).errors["null"]
    by_chance = ((data.y - data.y.mean()) ** 2).std() / np.sqrt(400)
    assert 0.6 < errors.std() / by_chance < 1.4


@pytest.mark.parametrize("questions", [3, 6, 8])
def test_a_large_survey_is_not_taken_for_copies(questions):
    assert fs.ols("y ~ .", dd.from_pandas(answers(60_000, questions), npartitions=3)).nobs == 60_000


@pytest.mark.parametrize("rows", [100, 20_000])
def test_mass_copying_is_refused_unless_there_are_groups(rows):
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(rows, 2)), columns=["y", "x"]).assign(case=range(rows))
    lazy = dd.from_pandas(data.sample(3 * rows, replace=True, random_state=0, ignore_index=True), 3)
    with pytest.raises(fs.FormulaicSelectError, match=r"About 6\d% .*drop_duplicates"):
        fs.ols("y ~ x", lazy)
    assert fs.ols("y ~ x", lazy, groups="case").nobs == 3 * rows
    assert fs.ols("y ~ x", lazy.drop_duplicates()).nobs < rows


def test_predictions_line_up_with_the_columns_of_parquet_files(tmp_path):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 7)), columns=list("abcdefy"))
    dd.from_pandas(data, npartitions=6).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path)
    for formula in "y ~ a", "y ~ .":
        fit = fs.ols(formula, data)
        np.testing.assert_allclose((lazy.y - fit.predict(lazy)).compute(), fit.resid)
        beside = lazy.assign(predicted=fit.predict(lazy)).predicted
        np.testing.assert_allclose(beside.compute(), data.y - fit.resid)

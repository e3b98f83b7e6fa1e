"""Shared units, raising, the single pass over the rows, and what the report says."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import formulaic_select as fs
from formulaic_select.evaluation.ceiling.bounds import Estimate
from formulaic_select.evaluation.ceiling.ceiling import default_ceiling, estimate_ceiling
from formulaic_select.evaluation.ceiling.draws import averaged
from formulaic_select.evaluation.ceiling.unexplained import Jackknife
from formulaic_select.loading import build_design
from formulaic_select.reports.learnability import Learnability
from tests.helpers import simulated


def prose(result):
    return " ".join(str(result).split())


class RemoteRows:
    """Rows that offer only what partitions elsewhere can, and count their passes."""

    def __init__(self, rows, blocks):
        self.summary, self.unit_count = rows.summary, rows.unit_count
        self.count = rows.count
        self._blocks = [rows.take(part) for part in np.array_split(range(len(rows.y)), blocks)]
        self.measures, self.passes = [], 0

    def total(self, measure):
        self.measures.append(pickle.dumps(measure))
        return self._read

    def _read(self):
        self.passes += 1
        sums = map(pickle.loads(self.measures[-1]), self._blocks)
        return tuple(map(sum, zip(*sums, strict=True)))


@pytest.mark.parametrize("formula", ["y ~ x0 + g", "y ~ 0 + g + x0", "y ~ g:h + x0:g"])
def test_tall_rows_are_read_once_and_only_for_the_bounds(formula):
    random = np.random.default_rng(0)
    data = simulated(0, 5000, [1]).assign(
        g=random.choice([*"abc"], 5000), h=random.choice([*"uv"], 5000), w=random.random(5000)
    )
    design = build_design(formula, data, "w")
    remote = RemoteRows(design.rows, 7)
    ceiling = default_ceiling(replace(design, source=remote), "r2", 0).raised_to(0.1)
    assert ceiling.estimate == pytest.approx(fs.ols(formula, data, weights="w").rsquared_adj)
    assert (len(remote.measures), remote.passes) == (1, 0)
    assert len(remote.measures[0]) < 5000

    in_memory = pickle.loads(pickle.dumps(default_ceiling(design, "r2", 0)))
    assert ceiling.interval == pytest.approx(in_memory.interval, rel=1e-10)
    assert ceiling.at_least == pytest.approx(in_memory.at_least, rel=1e-10) and ceiling.conclusive
    assert (len(remote.measures), remote.passes) == (1, 1)


def test_the_jackknife_keeps_its_digits_on_very_many_rows():
    """Copies of one block stand for 10¹² rows, where the delta method is exact."""
    x, noise = np.array([1.0, 1, 1, -1, -1, -1]), np.array([2.0, -1, -1, 2, -1, -1])
    copies = 10**12 // 6
    count, y = 6 * copies, (x + noise) / 3**0.5
    jackknife = Jackknife(
        count - 1, count - 2, count * 2 / 3, count, np.sqrt([count / 3]), np.zeros((1, 1))
    )
    sums = jackknife.sums(x[:, None] / count**0.5, y, np.ones(6))
    found = jackknife.finish(lambda: tuple(copies * part for part in sums))
    influence = noise**2 / 3 - 2 / 3 * y**2
    assert found.errors[0] == pytest.approx(influence.std() / count**0.5, rel=1e-9, abs=0)


def test_copies_count_once_without_groups():
    data = simulated(0, 40, np.zeros(100))
    design = build_design("y ~ .", pd.concat([data, data[:3]]))
    ceiling = estimate_ceiling(design)
    assert ceiling.interval == pytest.approx(fs.learnability("y ~ .", data).interval)
    assert "from 40 rows and 100 columns. Copies count once." in prose(
        Learnability(design, ceiling)
    )


@pytest.mark.parametrize("method", ["auto", "reml"])
def test_groups_use_all_their_rows(method):
    data, groups = simulated(0, 1600, [1, 0, 0]), np.arange(1600) // 8
    found = [fs.learnability("y ~ .", data, groups=groups, method=method, seed=s) for s in range(3)]
    all_rows = fs.ols("y ~ .", data).rsquared_adj
    assert [result.estimate for result in found] == pytest.approx([all_rows] * 3, abs=0.01)
    assert "from 200 groups and 3 columns. The rows of a group" in prose(found[0])


def test_groups_that_share_their_noise_are_covered():
    groups, covered = np.arange(160) // 4, []
    for seed in range(60):
        shared, own = simulated(seed, 40, [1] + [0] * 9), simulated(seed + 99, 160, [1] + [0] * 9)
        data = shared.iloc[groups].reset_index(drop=True) + 0.3 * own
        low, high = fs.learnability("y ~ .", data, groups=groups).interval
        covered.append(low <= 0.5 <= high)
    assert np.mean(covered) >= 0.93


def test_no_single_draw_decides_the_lower_end():
    noise = Estimate("classical", 0.0, -0.2, 0.2, -0.3)
    lucky = Estimate("classical", 0.3, 0.1, 0.5, 0.05)
    assert averaged([noise, noise, lucky]).clipped()[1:] == pytest.approx((0.1, 0, 0.3, 0))
    plain = Estimate("classical", 0.8, 0.7, 0.9, 0.6)
    assert averaged([plain] * 9 + [plain._replace(low=-1e40)]).low == pytest.approx(0.53)


def test_the_default_gives_none_where_there_is_no_ceiling():
    data = simulated(0, 30, [1])
    assert default_ceiling(build_design("y ~ .", data[:9]), "r2", 0) is None
    assert default_ceiling(build_design("y ~ .", data, groups=data.index // 6), "r2", 0) is None
    assert default_ceiling(build_design("y ~ .", data), "accuracy", 0) is None


@pytest.mark.parametrize(("columns", "metric"), [(2, "r2"), (150, "r2"), (2, "accuracy")])
def test_raising_lifts_the_estimate_and_the_upper_end(columns, metric):
    data = simulated(0, 100, np.full(columns, 0.5 / columns**0.5))
    design = build_design("y ~ .", data.assign(y=1.0 * (data.y > 0)))
    ceiling = default_ceiling(design, metric, 0)
    low, high = ceiling.interval
    for reached in -3.0, np.nan, round(ceiling.estimate, 3) + 0.0004:
        assert ceiling.raised_to(reached) is ceiling
    inside, above = (ceiling.estimate + high) / 2, (high + 1) / 2
    assert (ceiling.raised_to(inside).estimate, ceiling.raised_to(inside).interval) == (
        inside,
        (low, high),
    )
    raised = ceiling.raised_to(above)
    assert (raised.estimate, raised.interval) == (above, (low, above))
    assert raised.unclipped == ceiling.unclipped
    assert raised.r2.value == (above if metric == "r2" else ceiling.r2.value)
    assert "was raised" in prose(Learnability(design, raised))
    assert "was raised" not in prose(Learnability(design, ceiling))


def test_the_floor_is_printed_only_with_what_parts_it_from_the_interval():
    wide = fs.learnability("y ~ .", simulated(0, 100, np.full(110, 0.3)))
    assert wide.at_least < wide.interval[0]
    before, _, after = prose(wide).partition("With no assumption about where it lies")
    assert f"{wide.at_least:.3f} or more" in after and f"{wide.at_least:.3f}" not in before
    tall = fs.learnability("y ~ .", simulated(0, 60, [1]))
    assert f"{tall.estimate:.3f} [{tall.interval[0]:.3f}, {tall.interval[1]:.3f}]" in prose(tall)
    assert "least" not in prose(tall) and "or more" not in prose(tall)


def test_a_wide_interval_leads_with_cannot_tell_yet():
    result = fs.learnability("y ~ .", simulated(0, 30, np.full(300, 0.05)))
    low, high = result.interval
    assert "Cannot tell yet" in prose(result) and f"from {low:.3f} to {high:.3f}" in prose(result)


def test_a_perfect_accuracy_is_not_concluded_from_a_few_rare_cases():
    data = simulated(0, 60, np.zeros(5))
    rare = data.index < 2
    result = fs.learnability("y ~ .", data.assign(x0=rare + 0.01 * data.x0, y=rare))
    assert result.estimate > 0.9995 and result.interval[0] < result.baseline
    assert not result.conclusive and "about" not in prose(result)


def test_noise_is_said_to_do_no_better_than_the_majority():
    data = simulated(0, 5000, [0, 0])
    result = fs.learnability("y ~ .", data.assign(y=data.y > 1))
    assert result.conclusive
    assert f"at most {result.interval[1]:.3f}, and might do no better" in prose(result)


def test_the_plot_draws_the_curve_under_the_ceiling_and_its_band():
    result = fs.learnability("y ~ .", simulated(0, 80, [2, 1]))
    axes = result.plot().axes[0]
    curve, _, ceiling = axes.lines
    assert curve.get_ydata() == pytest.approx(result.learning_curve["r2"].to_numpy())
    assert ceiling.get_ydata() == pytest.approx([result.estimate] * 2)
    band = axes.patches[0]
    heights = band.get_patch_transform().transform(band.get_path().vertices)[:, 1]
    assert (heights.min(), heights.max()) == pytest.approx(result.interval)


@pytest.mark.parametrize("seed", range(20))
def test_figures_are_in_order_on_any_shape(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(24, 90), random.integers(1, 60)
    data = simulated(seed, rows, random.normal(size=columns), noise=random.choice([0, 0.01, 9]))
    options = {
        "weights": random.lognormal(size=rows) if seed % 2 else None,
        "groups": np.arange(rows) // 2 if seed % 3 else None,
    }
    for y in data.y, data.y > data.y.median():
        with np.errstate(all="raise"):
            found = fs.learnability("y ~ .", data.assign(y=y), **options)
            low, high = found.interval
        assert 0 <= found.at_least <= low <= found.estimate <= high <= 1

"""Which resampling scheme picks the best ridge penalty on given data?"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats
from ..design.matrix import Design, build_design
from ..errors import FormulaicSelectError, check_count, check_share, listed
from ..linalg.folds import Rows
from ..models.linear import describe_sample
from ..progress import progress
from ..render import plots
from ..render.document import Cell, Number, Row, Section, Table
from ..render.result import Result, Sections, derived
from ..render.style import Style, percent
from ..resampling.tuning import Tuner
from ..schemes import Bootstrap, KFold, LeaveOneOut, MonteCarlo, generator

GOOD, POOR = 0.01, 0.05  # regret
FEWEST_TRAINING_UNITS, DEFAULT_TRAINING_UNITS = 20, 100

# Each question sets these schemes against each other. Several sets give an answer each.
QUESTIONS = {
    "Which of Monte Carlo, bootstrap, k-fold and repeated k-fold chooses best?": [
        ["Monte Carlo ×50", "Bootstrap ×50", "10-fold", "10-fold ×5"]
    ],
    "Do 50 repetitions beat 10?": [
        [f"{name} ×50", f"{name} ×10"] for name in ("10-fold", "Monte Carlo", "Bootstrap")
    ],
    "For the same number of fits, is single or repeated cross-validation better?": [
        ["10-fold", "5-fold ×2"], ["20-fold", "10-fold ×2"]
    ],
    "Which k: 5, 10 or leave-one-out?": [["5-fold", "10-fold", "Leave-one-out"]],
    "Monte Carlo or bootstrap?": [["Monte Carlo ×50", "Bootstrap ×50"]],
}  # fmt: skip
# A scheme, its fits for each repeat, and the numbers of repeats at which its choice is scored.
SCHEMES = {
    "5-fold": (KFold(5, repeats=2), 5, (1, 2)),
    "10-fold": (KFold(10, repeats=50), 10, (1, 2, 5, 10, 50)),
    "20-fold": (KFold(20), 20, (1,)),
    "Monte Carlo": (MonteCarlo(repeats=50), 1, (10, 50)),
    "Bootstrap": (Bootstrap(repeats=50), 1, (10, 50)),
}


def resampling_study(
    formula: str,
    data: Any,
    *,
    runs: int = 200,
    train: float | None = None,
    weights: Any = None,
    groups: Any = None,
    seed: int = 0,
) -> "ResamplingStudy":
    """Let each scheme choose a ridge penalty on a sample, and score it on the rows not drawn.

    Parameters
    ----------
    formula : str
    data : DataFrame
    runs : int
        How many training samples to draw.
    train : int or float, optional
        The rows in each sample, or their share. The default is half of the rows, up to 100.
    weights, groups : str or array, optional
        With groups, whole groups are drawn, and `train` counts them.
    seed : int
    """
    design = build_design(formula, data, weights, groups)
    check_count("runs", runs, 2)
    rows, random = design.rows, generator(seed)
    units = int(rows.units.max()) + 1
    size = _training_size(train, units)
    tuner, regrets = Tuner(design), []
    for _ in progress(range(runs), "resampling study"):
        drawn = (random.permutation(units) < size)[rows.units]
        sample = rows.take(np.flatnonzero(drawn))
        path = tuner.path(sample.summary)
        penalties = path.grid()
        truth = tuner.errors(path, rows.summary_of(np.flatnonzero(~drawn)), penalties)
        curves = _curves(tuner, sample, penalties, int(random.integers(2**32)))
        regrets.append(
            {name: truth[curve.argmin()] / truth.min() - 1 for name, curve in curves.items()}
        )
    return ResamplingStudy(design, pd.DataFrame(regrets).rename_axis("run"), size)


def _training_size(train: Any, units: int) -> int:
    if train is None:
        train = max(min(units // 2, DEFAULT_TRAINING_UNITS), FEWEST_TRAINING_UNITS)
    if isinstance(train, float):
        check_share("train", train)
        train = round(train * units)
    check_count("train", train, FEWEST_TRAINING_UNITS)
    if train >= units:
        raise FormulaicSelectError(
            f"A training sample of {train} leaves none of the {units} rows or groups to score on. "
            f"train must be below {units}, and at least {FEWEST_TRAINING_UNITS}."
        )
    return int(train)


def _curves(tuner: Tuner, sample: Rows, penalties: Floats, seed: int) -> dict[str, Floats]:
    """Each scheme's error by penalty. Fewer repeats are the first of the many, which pairs them."""
    curves = {}
    for offset, (name, (scheme, fits, counts)) in enumerate(SCHEMES.items()):
        errors = tuner.fold_errors(sample.folds(scheme, seed + offset), penalties)
        for count in counts:
            curves[f"{name} ×{count}" if count > 1 else name] = errors[: count * fits].mean(axis=0)
    curves["Leave-one-out"] = tuner.curve(sample.folds(LeaveOneOut(), seed), penalties)[0]
    return curves


@dataclass(frozen=True, eq=False, repr=False)
class ResamplingStudy(Result):
    _design: Design
    _regrets: pd.DataFrame
    _size: int

    @derived
    def regrets(self) -> pd.DataFrame:
        """One row a run: each scheme's test error over the best penalty's, minus one."""
        return self._regrets

    @derived
    def summary(self) -> pd.DataFrame:
        """Mean `regret` and the shares of `good`, `average` and `poor` choices, with `_se`s."""
        regrets = self._regrets
        outcomes = {
            "regret": regrets,
            "good": regrets <= GOOD,
            "average": (regrets > GOOD) & (regrets <= POOR),
            "poor": regrets > POOR,
        }
        columns: dict[str, pd.Series] = {}
        for name, outcome in outcomes.items():
            columns |= {name: outcome.mean(), f"{name}_se": outcome.sem()}
        return pd.DataFrame(columns).assign(median_regret=regrets.median())

    @derived
    def comparisons(self) -> pd.DataFrame:
        """The paired differences in regret behind the answers. `clear` allows for their number."""
        rows = []
        for question, contests in QUESTIONS.items():
            pairs = [pair for contest in contests for pair in combinations(contest, 2)]
            threshold = special.stdtrit(len(self._regrets) - 1, 1 - 0.025 / len(pairs))
            for pair in pairs:
                better, worse = self._regrets[list(pair)].mean().sort_values(kind="stable").index
                gaps = self._regrets[worse] - self._regrets[better]
                rows.append(
                    (
                        question,
                        better,
                        worse,
                        gaps.mean(),
                        gaps.sem(),
                        gaps.mean() > threshold * gaps.sem(),
                    )
                )
        return pd.DataFrame(
            rows, columns=["question", "better", "worse", "difference", "se", "clear"]
        )

    @derived
    def answers(self) -> pd.Series:
        """The answer to each of the five questions, in words."""
        comparisons = self.comparisons.groupby("question", sort=False)
        return pd.Series({question: _answer(own) for question, own in comparisons}, name="answer")

    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """Each scheme's mean regret, with a 95% Monte Carlo interval."""
        figure, axes = plots.one_panel(ax, 4.8)
        table = 100 * self.summary.sort_values("regret")
        reach = 1.96 * table["regret_se"]
        bars = {
            "estimate": table["regret"],
            "lower": table["regret"] - reach,
            "upper": table["regret"] + reach,
        }
        plots.dots(axes, {"": pd.DataFrame(bars)})
        plots.titled(
            axes,
            "Which scheme picks the best penalty",
            "Test error above the best penalty's (%), with 95% interval",
        )
        return figure

    def _title(self) -> str:
        return "Which resampling scheme picks the best ridge penalty"

    def _header(self, style: Style) -> list[str]:
        noun = "rows" if self._design.sample.groups is None else "groups"
        runs = f"{len(self._regrets):,} runs, each trained on {self._size:,} {noun}."
        return [*describe_sample(self._design, style), runs]

    def _sections(self) -> Sections:
        return {"regret": self._regret_section, "answers": self._answer_section}

    def _regret_section(self, style: Style) -> Section:
        def pair(row: Mapping[str, float], name: str) -> list[Cell]:
            return [percent(row[name]), Number(f"({100 * row[f'{name}_se']:.1f})")]

        rows: list[Row] = [
            [name, style.number(100 * row["regret"]), style.bracketed(100 * row["regret_se"]),
             *pair(row, "good"), *pair(row, "average"), *pair(row, "poor")]
            for name, row in self.summary.iterrows()
        ]  # fmt: skip
        header = ["Scheme", "Regret, %", "(SE)", "Good", "(SE)", "Average", "(SE)", "Poor", "(SE)"]
        note = (
            "Regret is the test error above that of the best penalty on the grid. A good choice "
            f"has at most {GOOD:.0%}, and a poor one more than {POOR:.0%}. SE is the Monte Carlo "
            "error, and × counts repeats."
        )
        return Section("Regret", Table(header, [rows]), notes=[note])

    def _answer_section(self, style: Style) -> Section:
        note = "From paired runs, at the 5% level for each question, with Bonferroni's correction."
        return Section(
            "Answers",
            text=[f"{question} {answer}" for question, answer in self.answers.items()],
            notes=[note],
        )


def _answer(comparisons: pd.DataFrame) -> str:
    clear = comparisons[comparisons["clear"]]
    wins = [
        f"{better} beats {listed(list(own['worse']))}"
        for better, own in clear.groupby("better", sort=False)
    ]
    if not wins:
        return "No clear difference."
    return "; ".join(wins) + (
        "." if len(clear) == len(comparisons) else "; otherwise no clear difference."
    )

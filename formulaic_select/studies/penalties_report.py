"""The result of resampling_study()."""

from dataclasses import dataclass
from itertools import combinations

import pandas as pd
from scipy import special

from ..data.design import Design
from ..errors import listed
from ..models.linear import describe_sample
from ..render import plots
from ..render.document import Number, Section
from ..render.frames import Column, tabulated
from ..render.result import Result, Sections, derived
from ..render.style import Style, percent

GOOD, POOR = 0.01, 0.05  # regret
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
                mean, error = gaps.mean(), gaps.sem()
                rows.append((question, better, worse, mean, error, mean > threshold * error))
        columns = ["question", "better", "worse", "difference", "se", "clear"]
        return pd.DataFrame(rows, columns=columns)

    @derived
    def answers(self) -> pd.Series:
        """The answer to each of the five questions, in words."""
        comparisons = self.comparisons.groupby("question", sort=False)
        return pd.Series({question: _answer(own) for question, own in comparisons}, name="answer")

    def plot(self, ax: plots.Axes | None = None) -> plots.Figure:
        """Each scheme's mean regret, with a 95% Monte Carlo interval."""
        figure, axes = plots.one_panel(ax, 4.8)
        table = 100 * self.summary.sort_values("regret")
        plots.dots(axes, {"": plots.bars(table["regret"], 1.96 * table["regret_se"])})
        label = "Test error above the best penalty's (%), with 95% interval"
        plots.titled(axes, "Which scheme picks the best penalty", label)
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
        columns: list[Column] = [
            ("Scheme", "index", str),
            ("Regret, %", "regret", lambda regret: style.number(100 * regret)),
            ("(SE)", "regret_se", lambda error: style.bracketed(100 * error)),
        ]
        for name in "good", "average", "poor":
            columns.append((name.capitalize(), name, percent))
            columns.append(("(SE)", f"{name}_se", lambda error: Number(f"({100 * error:.1f})")))
        note = (
            "Regret is the test error above that of the best penalty on the grid. A good choice "
            f"has at most {GOOD:.0%}, and a poor one more than {POOR:.0%}. SE is the Monte Carlo "
            "error, and × counts repeats."
        )
        return Section("Regret", tabulated(self.summary, columns), notes=[note])

    def _answer_section(self, style: Style) -> Section:
        note = "From paired runs, at the 5% level for each question, with Bonferroni's correction."
        answers = [f"{question} {answer}" for question, answer in self.answers.items()]
        return Section("Answers", text=answers, notes=[note])


def _answer(comparisons: pd.DataFrame) -> str:
    clear = comparisons[comparisons["clear"]]
    wins = [
        f"{better} beats {listed(list(own['worse']))}"
        for better, own in clear.groupby("better", sort=False)
    ]
    if len(clear) < len(comparisons):
        wins.append("otherwise no clear difference" if wins else "No clear difference")
    return "; ".join(wins) + "."

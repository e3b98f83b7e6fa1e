"""The result of resampling_study()."""

import pandas as pd

from ..data.design import Design
from ..entry import entry_point
from ..errors import listed
from ..evaluation.studies.penalties import GOOD, POOR, paired_differences, regret_summary
from ..render import plots
from ..render.document import Number, Section
from ..render.frames import Column, tabulated
from ..render.style import Style, percent
from .result import Result, Sections, derived
from .words import describe_sample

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


class ResamplingStudy(Result):
    """How well each resampling scheme chose ridge's penalty.

    Examples
    --------
    >>> fs.resampling_study("mpg ~ wt + hp", cars, runs=2).regrets.shape
    (2, 13)
    """

    def __init__(self, design: Design, regrets: pd.DataFrame, size: int) -> None:
        self._design, self._regrets, self._size = design, regrets, size

    @derived
    def regrets(self) -> pd.DataFrame:
        """One row a run: each scheme's test error over the best penalty's, minus one."""
        return self._regrets

    @derived
    def summary(self) -> pd.DataFrame:
        """Mean `regret` and the shares of `good`, `average` and `poor` choices, with `_se`s."""
        return regret_summary(self._regrets)

    @derived
    def comparisons(self) -> pd.DataFrame:
        """The paired differences in regret behind the answers. `clear` allows for their number."""
        return paired_differences(self._regrets, QUESTIONS)

    @derived
    def answers(self) -> pd.Series:
        """The answer to each of the five questions, in words."""
        comparisons = self.comparisons.groupby("question", sort=False)
        return pd.Series({question: _answer(own) for question, own in comparisons}, name="answer")

    @entry_point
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
        noun = "groups" if self._design.is_grouped else "rows"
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

"""The result of cross_validate()."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.design import Design
from ..errors import counted, listed
from ..models.linear import describe_sample
from ..render import plots
from ..render.document import Section
from ..render.frames import Column, tabulated
from ..render.result import Result, Sections, derived
from ..render.style import Style, percent
from .assessment import Assessment
from .error_bars import standard_error

MOST_TERMS_SHOWN = 20
CLEAR_DIFFERENCE = 1.96  # standard errors


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    _design: Design
    _splits: Sequence[Assessment]
    _test: Assessment | None
    _scheme: str
    _criteria: Mapping[str, str]  # of each search

    @derived
    def errors(self) -> pd.DataFrame:
        """The mean squared error of each model, one row a split."""
        table = pd.DataFrame([split.errors for split in self._splits])
        return table.dropna(axis=1).rename_axis("split")

    @derived
    def summary(self) -> pd.DataFrame:
        """One row a model.

        `mse` with its standard error `se`; `rmse`; `r2`; `difference`, the error above the best
        model's, with the paired `difference_se`; and `test_mse`, `test_r2` if there was a test set.
        """
        errors, ratios = self.errors, [split.held_out_ratio for split in self._splits]
        excess = errors.sub(errors[self.best], axis=0)
        excess[excess.abs() <= self._rounding] = 0.0
        table = errors.mean().to_frame("mse")
        table["se"] = standard_error(errors.to_numpy(), ratios)
        table["rmse"] = np.sqrt(table["mse"])
        table["r2"] = 1 - table["mse"] / table["mse"]["null"]
        table["difference"] = excess.mean()
        table["difference_se"] = standard_error(excess.to_numpy(), ratios)
        if self._test:
            table["test_mse"] = pd.Series(self._test.errors)
            table["test_r2"] = 1 - table["test_mse"] / table["test_mse"]["null"]
        return table

    @derived
    def selection_frequency(self) -> pd.DataFrame:
        """The share of splits in which each search selected each term."""
        names, shares = self._design.spec.layout.names, {}
        for search in (name for name in self._criteria if name in self.errors):
            chosen = [term for split in self._splits for term in split.terms[search]]
            counts = np.bincount(np.array(chosen, dtype=np.intp), minlength=len(names))
            shares[search] = counts / len(self._splits)
        return pd.DataFrame(shares, names)

    @property
    def best(self) -> str:
        """The model with the least error, or the first of several."""
        mse = self.errors.mean()
        return str(mse.index[mse <= mse.min() + self._rounding][0])

    @property
    def tied(self) -> tuple[str, ...]:
        """The other models that cannot be told apart from the best."""
        table = self.summary.drop(self.best)
        worse = table["difference"] > CLEAR_DIFFERENCE * table["difference_se"]
        return tuple(table.index[~worse])

    def plot(self) -> plots.Figure:
        """Each model's error, and how often each term was selected."""
        frequent, table = self._frequent(), self.summary.rename(index=str.capitalize)
        names = ["errors"] if frequent.empty else ["errors", "terms"]
        size = 5.5 * len(names), max(4, 1.8 + 0.26 * len(frequent))
        figure, panels = plots.new_figure([names], size)
        series = {"Resampled": plots.bars(table["mse"], table["se"])}
        if self._test:
            series["Test set"] = plots.bars(table["test_mse"])
        plots.dots(panels["errors"], series)
        plots.titled(panels["errors"], "Error on held-out rows", "Mean squared error ± SE")
        if not frequent.empty:
            plots.shares(panels["terms"], frequent.rename(columns=str.capitalize))
            plots.titled(panels["terms"], "How often each term is selected", "Share of splits")
        return figure

    @property
    def _rounding(self) -> float:
        """Two searches that reach one model by different paths differ in error by less."""
        mse = self.errors.mean()
        return 1e-9 * mse.min() + 1e-20 * mse["null"]

    @property
    def _best_r2(self) -> float:
        """With rows weighted across splits too, as learnability weights them."""
        mse = self.errors.mul([split.mean_weight for split in self._splits], axis=0).sum()
        return float(1 - mse[self.best] / mse["null"])

    def _frequent(self) -> pd.DataFrame:
        table = self.selection_frequency
        table = table.loc[table.mean(axis=1).sort_values(ascending=False, kind="stable").index]
        return table[table.max(axis=1) > 0].head(MOST_TERMS_SHOWN)

    def _title(self) -> str:
        return "Cross-validation"

    def _header(self, style: Style) -> list[str]:
        criteria = [f"Criterion: {criterion}." for criterion in set(self._criteria.values())]
        return [*describe_sample(self._design, style), *criteria]

    def _sections(self) -> Sections:
        return {
            "errors": self._error_section,
            "frequency": self._frequency_section,
            "summary": lambda style: Section("What this shows", text=[self._verdict(style)]),
        }

    def _error_section(self, style: Style) -> Section:
        table = self.summary.rename_axis("model").astype({"difference": object})
        table.loc[self.best, ["difference", "difference_se"]] = "best", np.nan
        columns: list[Column] = [
            ("Model", "model", str.capitalize),
            ("MSE", "mse", style.number),
            ("(SE)", "se", style.bracketed),
            ("R²", "r2", style.share),
            ("Above best", "difference", lambda gap: gap if gap == "best" else style.number(gap)),
            ("(SE)", "difference_se", style.bracketed),
        ]
        notes = [
            f"Resampling: {self._scheme}. Searches and ridge's tuning are redone in every training "
            "set, and the standard errors allow for the overlap between splits."
        ]
        if self._test:
            columns += [("Test MSE", "test_mse", style.number), ("Test R²", "test_r2", style.share)]
            notes.append(f"The test set has {counted(self._test.rows, 'complete row')}.")
        if self._design.sample.weights is not None:
            notes.append("Errors are weighted within each split, and the splits count equally.")
        if missing := listed([name for name in self._splits[0].errors if name not in table.index]):
            notes.append(f"Not shown, because some training sets have too few rows: {missing}.")
        return Section("Cross-validated error", tabulated(table, columns), notes=notes)

    def _frequency_section(self, style: Style) -> Section | None:
        if (shown := self._frequent()).empty:
            return None
        rest = self.selection_frequency.drop(shown.index).max(axis=1)
        counts = {"Selected less often": (rest > 0).sum(), "Never selected": (rest == 0).sum()}
        note = " ".join(f"{kind}: {counted(n, 'term')}." for kind, n in counts.items() if n)
        searches = [(name.capitalize(), name, percent) for name in shown]
        table = tabulated(shown, [("Term", "index", style.name), *searches])
        return Section("Share of splits in which each term is selected", table, notes=[note])

    def _verdict(self, style: Style) -> str:
        def spoken(name: str) -> str:
            return f"the {name} model" if name in ("null", "full") else name

        if self.best == "null":
            return "No model predicts new rows better than the mean does."
        best, r2 = spoken(self.best).capitalize(), style.share(self.summary["r2"][self.best])
        sentence = f"{best} predicts new rows best (cross-validated R² {r2})"
        if len(self._splits) == 1:
            return f"{sentence}, but one split cannot say how surely."
        if tied := listed([spoken(name) for name in self.tied]):
            return f"{sentence}, but cannot be told apart from {tied}."
        return f"{sentence}, and clearly so."

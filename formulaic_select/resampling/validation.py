"""How well each model predicts new rows, with its search or its tuning redone in every split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..design.matrix import Design, build_design
from ..errors import FormulaicSelectError, as_names, check_choice, counted, listed
from ..linalg.folds import Folds
from ..linalg.summary import Summary
from ..models.linear import describe_sample
from ..plans import REPEATS, ten_fold
from ..progress import progress
from ..render import plots
from ..render.document import Row, Section, Table
from ..render.result import Result, Sections, derived
from ..render.style import Style, percent
from ..selection.criteria import Criterion
from ..selection.scope import make_rules, no_full_model
from ..selection.search import Rules
from .assessment import Trial
from .error_bars import standard_error

DEFAULT_MODELS = ("null", "full", "forward", "backward", "ridge")
SEARCHES = ("forward", "backward", "stepwise")
MOST_TERMS_SHOWN = 20
CLEAR_DIFFERENCE = 1.96  # standard errors


def cross_validate(
    formula: str,
    data: Any,
    *,
    models: Sequence[str] | None = None,
    criterion: str | Criterion | None = None,
    keep: Any = None,
    cv: Any = None,
    test: Any = None,
    weights: Any = None,
    groups: Any = None,
    seed: int = 0,
) -> "CrossValidation":
    """Estimate each model's error on new rows.

    Parameters
    ----------
    formula : str
    data : DataFrame
    models : list of str, optional
        Any of "full", "forward", "backward", "stepwise" and "ridge". "null" is always there. The
        default is all but "stepwise", as far as the training sets have the rows for them.
    criterion, keep : optional
        As for `forward`.
    cv : optional
        A number of folds, a scheme, a scikit-learn splitter, or pairs of row numbers. The default
        is 10-fold, repeated 5 times.
    test : DataFrame, optional
        Held-out rows. Each model is also fitted to all of `data`, and scored on these.
    weights, groups : str or array, optional
        Precision weights, and labels of rows that must stay on one side of every split.
    seed : int
    """
    design = build_design(formula, data, weights, groups)
    asked = None if models is None else as_names(models)
    for model in asked or []:
        check_choice("Each of models", model, (*DEFAULT_MODELS, "stepwise"))
    names = possible_models(design) if asked is None else list(dict.fromkeys(["null", *asked]))
    forward = make_rules(design, "forward", criterion, keep)
    searches = {
        name: make_rules(design, name, forward.criterion, keep)
        for name in names
        if name in SEARCHES
    }
    held_out = None if test is None else design.test_summary(test)
    result = validate(design, names, searches, design.folds(cv, seed), held_out)
    if impossible := [name for name in asked or [] if name not in result.errors]:
        raise FormulaicSelectError(
            f"{listed(impossible)} cannot be cross-validated: the full model's {design.width} "
            "columns leave no residual degree of freedom in some training sets. Use more folds "
            "or fewer terms."
        )
    return result


def possible_models(design: Design) -> list[str]:
    impossible = ("full", "backward") if no_full_model(design) else ()
    return [name for name in DEFAULT_MODELS if name not in impossible]


def validate(
    design: Design,
    models: Sequence[str],
    searches: Mapping[str, Rules],
    folds: Folds,
    test: Summary | None = None,
) -> "CrossValidation":
    rows, seed, errors, ratios, weights = design.rows, folds.seed, [], [], []
    counts = {name: np.zeros(len(design.layout.terms)) for name in searches}
    for fold in progress(folds, "cross-validating"):
        trial = Trial(
            design, searches, fold.train, fold.test, fold.distinct, partial(fold.inner, seed)
        )
        scores = {name: trial.score(name) for name in models}
        errors.append([score.error for score in scores.values()])
        ratios.append(fold.test.count / fold.distinct)
        weights.append(fold.test.weight / fold.test.count)
        for name in searches:
            counts[name][list(scores[name].terms)] += 1
    table = pd.DataFrame(errors, columns=list(models)).dropna(axis=1).rename_axis("split")
    shares = {name: counts[name] / len(table) for name in searches if name in table}
    tested = None
    if test is not None:
        inner = partial(rows.folds, ten_fold(rows.units, REPEATS), seed)
        trial = Trial(design, searches, rows.summary, test, len(rows.y), inner)
        tested = _Tested([trial.score(name).error for name in table], test.count)
    criterion = next((rules.criterion.describe() for rules in searches.values()), "")
    return CrossValidation(
        design,
        table,
        ratios,
        weights,
        shares,
        tested,
        folds.scheme.describe(),
        criterion,
        tuple(models),
    )


class _Tested(NamedTuple):
    errors: Sequence[float]
    rows: int


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    _design: Design
    _errors: pd.DataFrame
    _ratios: Sequence[float]  # of validation to training rows
    _weights: Sequence[float]  # the mean in each validation set
    _shares: Mapping[str, np.ndarray]
    _tested: _Tested | None
    _scheme: str
    _criterion: str
    _tried: tuple[str, ...]

    @derived
    def errors(self) -> pd.DataFrame:
        """The mean squared error of each model, one row a split."""
        return self._errors

    @derived
    def summary(self) -> pd.DataFrame:
        """One row a model.

        `mse` with its standard error `se`; `rmse`; `r2`; `difference`, the error above the best
        model's, with the paired `difference_se`; and `test_mse`, `test_r2` if there was a test set.
        """
        errors, mse = self._errors.to_numpy(), self._errors.mean()
        excess = errors - self._errors[[self.best]].to_numpy()
        excess[np.abs(excess) <= self._rounding] = 0.0
        table = pd.DataFrame({
            "mse": mse,
            "se": standard_error(errors, self._ratios),
            "rmse": np.sqrt(mse),
            "r2": 1 - mse / mse["null"],
            "difference": excess.mean(axis=0),
            "difference_se": standard_error(excess, self._ratios),
        })  # fmt: skip
        if self._tested:
            table["test_mse"] = self._tested.errors
            table["test_r2"] = 1 - table["test_mse"] / table["test_mse"]["null"]
        return table

    @derived
    def selection_frequency(self) -> pd.DataFrame:
        """The share of splits in which each search selected each term."""
        return pd.DataFrame(self._shares, self._design.layout.names)

    @property
    def best(self) -> str:
        """The model with the least error, or the first of several."""
        mse = self._errors.mean()
        return str(mse.index[mse <= mse.min() + self._rounding][0])

    @property
    def tied(self) -> tuple[str, ...]:
        """The other models that cannot be told apart from the best."""
        table = self.summary.drop(self.best)
        return tuple(
            table.index[~(table["difference"] > CLEAR_DIFFERENCE * table["difference_se"])]
        )

    def plot(self) -> plots.Figure:
        """Each model's error, and how often each term was selected."""
        frequent = self._frequent()
        names = ["errors", "terms"][: 1 + bool(frequent.size)]
        figure, panels = plots.new_figure(
            [names], (5.5 * len(names), max(4, 1.8 + 0.26 * len(frequent)))
        )
        table = self.summary.rename(index=str.capitalize)
        bars = pd.DataFrame(
            {"estimate": table.mse, "lower": table.mse - table.se, "upper": table.mse + table.se}
        )
        tested = (
            {"Test set": table[["test_mse"]].set_axis(["estimate"], axis=1)}
            if "test_mse" in table
            else {}
        )
        plots.dots(panels["errors"], {"Resampled": bars, **tested})
        plots.titled(
            panels["errors"], "Error on held-out rows", "Mean squared error ± one standard error"
        )
        if frequent.size:
            plots.dots(
                panels["terms"],
                {name.capitalize(): frequent[name].to_frame("estimate") for name in frequent},
            )
            plots.titled(panels["terms"], "How often each term is selected", "Share of splits")
            panels["terms"].set_xlim(-0.03, 1.03)
        return figure

    @property
    def _rounding(self) -> float:
        """Two searches that reach one model by different paths differ in error by less."""
        mse = self._errors.mean()
        return 1e-9 * mse.min() + 1e-20 * mse["null"]

    @property
    def _best_r2(self) -> float:
        """With rows weighted across splits too, as learnability weights them."""
        mse = self._errors.mul(self._weights, axis=0).sum()
        return float(1 - mse[self.best] / mse["null"])

    def _frequent(self) -> pd.DataFrame:
        table = self.selection_frequency
        table = table.loc[table.mean(axis=1).sort_values(ascending=False, kind="stable").index]
        return table[table.max(axis=1) > 0].head(MOST_TERMS_SHOWN)

    def _title(self) -> str:
        return "Cross-validation"

    def _header(self, style: Style) -> list[str]:
        return describe_sample(self._design, style) + [f"Criterion: {self._criterion}."] * bool(
            self._criterion
        )

    def _sections(self) -> Sections:
        return {
            "errors": self._error_section,
            "frequency": self._frequency_section,
            "summary": self._summary_section,
        }

    def _error_section(self, style: Style) -> Section:
        table, rows = self.summary, list[Row]()
        for name, row in table.iterrows():
            gap = (
                ["best", ""]
                if name == self.best
                else [style.number(row.difference), style.bracketed(row.difference_se)]
            )
            tested = (
                [style.number(row.test_mse), style.share(row.test_r2)]
                if "test_mse" in table
                else []
            )
            rows.append(
                [
                    name.capitalize(),
                    style.number(row.mse),
                    style.bracketed(row.se),
                    style.share(row.r2),
                    *gap,
                    *tested,
                ]
            )
        header = ["Model", "MSE", "(SE)", "R²", "Above best", "(SE)", "Test MSE", "Test R²"][
            : len(rows[0])
        ]
        notes = [
            f"Resampling: {self._scheme}. Searches and ridge's tuning are redone in every training "
            "set, and the standard errors allow for the overlap between splits."
        ]
        if self._tested:
            notes.append(f"The test set has {counted(self._tested.rows, 'complete row')}.")
        if self._design.sample.weights is not None:
            notes.append("Errors are weighted within each split, and the splits count equally.")
        if missing := [
            name
            for name in (*DEFAULT_MODELS, "stepwise")
            if name in self._tried and name not in table.index
        ]:
            notes.append(
                f"Not shown, because some training sets have too few rows: {listed(missing)}."
            )
        return Section("Cross-validated error", Table(header, [rows]), notes=notes)

    def _frequency_section(self, style: Style) -> Section | None:
        table = self._frequent()
        if table.empty:
            return None
        rows = [[style.name(term), *map(percent, shares)] for term, *shares in table.itertuples()]
        rest = self.selection_frequency.drop(table.index).max(axis=1)
        counts = {"Selected less often": (rest > 0).sum(), "Never selected": (rest == 0).sum()}
        note = " ".join(f"{kind}: {counted(n, 'term')}." for kind, n in counts.items() if n)
        notes = [note] * bool(note)
        header = ["Term", *map(str.capitalize, table.columns)]
        return Section(
            "Share of splits in which each term is selected", Table(header, [rows]), notes=notes
        )

    def _summary_section(self, style: Style) -> Section:
        return Section("What this shows", text=[self._verdict(style)])

    def _verdict(self, style: Style) -> str:
        def spoken(name: str) -> str:
            return f"the {name} model" if name in ("null", "full") else name

        if self.best == "null":
            return "No model predicts new rows better than the mean does."
        r2 = style.share(self.summary["r2"][self.best])
        sentence = (
            f"{spoken(self.best).capitalize()} predicts new rows best (cross-validated R² {r2})"
        )
        if len(self._errors) == 1:
            return f"{sentence}, but one split cannot say how surely."
        if tied := listed([spoken(name) for name in self.tied]):
            return f"{sentence}, but cannot be told apart from {tied}."
        return f"{sentence}, and clearly so."

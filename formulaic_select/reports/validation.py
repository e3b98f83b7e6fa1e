"""The result of cross_validate()."""

from functools import partial

import numpy as np
import pandas as pd

from ..entry import entry_point
from ..errors import counted, listed
from ..evaluation.validation import NULL, Validation
from ..procedures.criteria import Criterion
from ..render import plots
from ..render.document import Section
from ..render.frames import Column, tabulated
from ..render.style import Style, percent
from .calibration_plot import draw_classes, draw_numbers
from .prediction_verdict import prediction_verdict
from .result import Result, Sections, derived
from .words import describe_sample, heading

MOST_TERMS_SHOWN = 20
OF_CLASSES = (
    ("Accuracy", "accuracy"),
    ("AUC", "auc"),
    ("Brier", "brier"),
    ("Slope", "calibration_slope"),
)


class CrossValidation(Result):
    """How well each whole procedure predicts rows that it has not seen.

    Examples
    --------
    >>> result = fs.cross_validate("mpg ~ .", cars)
    >>> result.best, round(float(result.summary["r2"]["ridge"]), 2)
    ('ridge', 0.78)
    """

    def __init__(self, validation: Validation, criterion: Criterion) -> None:
        self._validation, self._criterion = validation, criterion

    @derived
    def errors(self) -> pd.DataFrame:
        """The mean squared error, or mean deviance, of each model: one row a split."""
        return self._validation.errors

    @derived
    def summary(self) -> pd.DataFrame:
        """One row a model.

        `mse` with its standard error `se`; `rmse`; `r2`; and `difference`, the error above the best
        model's, with the paired `difference_se`. A GLM has `deviance` for `mse`, and its `r2` is
        the share of that explained. Two classes add `accuracy` and `auc` and, from
        `predictions`, `brier` and `calibration_slope`. A test set adds `test_mse`, `test_r2` and so
        on.
        """
        return self._validation.summary

    @derived
    def predictions(self) -> pd.DataFrame:
        """Each model's prediction of each row while that was held out, averaged over the repeats.

        For two classes it is a probability. It is NaN for a row that no split held out.
        """
        predictions, sample = self._validation.predictions, self._validation.design.sample
        if sample.counts is None:
            return predictions
        callers_rows = np.repeat(np.arange(len(sample.counts)), sample.counts)
        return predictions.groupby(callers_rows).mean().set_axis(sample.by_row(predictions).index)

    @derived
    def selection_frequency(self) -> pd.DataFrame:
        """The share of splits in which each model that selects terms selected each one."""
        return self._validation.selection_frequency

    @derived
    def best(self) -> str:
        """The model with the least error, or the first of several."""
        return self._validation.best

    @derived
    def tied(self) -> tuple[str, ...]:
        """The other models that cannot be told apart from the best."""
        return self._validation.tied

    @entry_point
    def plot(self) -> plots.Figure:
        """Each model's error, and how often each term was selected."""
        wording, table = self._validation.design.family.wording, self.summary.rename(index=heading)
        frequent = _frequent(self._validation)
        names = ["errors"] if frequent.empty else ["errors", "terms"]
        size = 5.5 * len(names), max(4, 1.8 + 0.26 * len(frequent))
        figure, panels = plots.new_figure([names], size)
        series = {"Resampled": plots.bars(table[wording.error], table["se"])}
        if self._validation.test:
            series["Test set"] = plots.bars(table[f"test_{wording.error}"])
        plots.dots(panels["errors"], series)
        label = f"{wording.error_words.capitalize()} ± SE"
        plots.titled(panels["errors"], "Error on held-out rows", label)
        if not frequent.empty:
            plots.shares(panels["terms"], frequent.rename(columns=heading))
            plots.titled(panels["terms"], "How often each term is selected", "Share of splits")
        return figure

    @entry_point
    def plot_calibration(self) -> plots.Figure:
        """For two classes, calibration and ROC curves. Otherwise, observed against predicted."""
        design, predictions = self._validation.design, self._validation.predictions
        if len(predictions.columns) > 1:
            predictions = predictions.drop(columns=NULL)
        return (draw_classes if "auc" in self.summary else draw_numbers)(design, predictions)

    def _title(self) -> str:
        return "Cross-validation"

    def _header(self, style: Style) -> list[str]:
        design, procedures = self._validation.design, self._validation.procedures
        lines = describe_sample(design, style)
        if any(hasattr(procedure, "rules") for procedure in procedures.values()):
            lines.append(f"Criterion: {self._criterion.describe(design.family)}.")
        return lines

    def _sections(self) -> Sections:
        validation = self._validation
        return {
            "errors": partial(error_sections, validation),
            "frequency": partial(frequency_section, validation),
            "summary": lambda style: Section(
                "What this shows", text=[prediction_verdict(validation, style)]
            ),
        }


def error_sections(validation: Validation, style: Style) -> list[Section]:
    sections = [_resampled_section(validation, style)]
    return [*sections, _test_section(validation, style)] if validation.test else sections


def _resampled_section(validation: Validation, style: Style) -> Section:
    design, wording = validation.design, validation.design.family.wording
    table = validation.summary.rename_axis("model").astype({"difference": object})
    style = style.for_column(table[wording.error])
    leaders = [validation.best, *validation.identical]
    table.loc[leaders, ["difference", "difference_se"]] = "best", np.nan
    columns: list[Column] = [
        ("Model", "model", heading),
        (wording.error_heading, wording.error, style.number),
        *([] if "auc" in table else [("(SE)", "se", style.bracketed)]),  # for want of room
        ("Above best", "difference", lambda gap: gap if gap == "best" else style.number(gap)),
        ("(SE)", "difference_se", style.bracketed),
        (wording.share_heading, "r2", style.share),
        *((name, key, style.share) for name, key in OF_CLASSES if key in table),
    ]
    notes = [
        f"Resampling: {design.folds.scheme.describe()}. Searches and tuning are redone in every "
        "training set."
    ]
    if "calibration_slope" in table:
        notes[0] += " A calibration slope below 1 means predictions that are too extreme."
        if (table["auc"] == 1).any() and table["calibration_slope"].drop(NULL).isna().any():
            notes[0] += " Predictions that separate the classes have none."
    if worse := listed([heading(name) for name in validation.worse_within_error]):
        notes.append(f"Worse despite the SE, by losing nearly every split or by far: {worse}.")
    if design.sample.weights is not None:
        notes.append("Errors are weighted within each split, and the splits count equally.")
    if missing := listed([name for name in validation.procedures if name not in table.index]):
        notes.append(f"Not shown, because some training sets have too few rows: {missing}.")
    return Section("Cross-validated error", tabulated(table, columns), notes=notes)


def _test_section(validation: Validation, style: Style) -> Section:
    assert validation.test
    table, wording = validation.summary.rename_axis("model"), validation.design.family.wording
    style = style.for_column(table[f"test_{wording.error}"])
    shares = [(wording.share_heading, "r2"), *OF_CLASSES]
    columns: list[Column] = [
        ("Model", "model", heading),
        (f"Test {wording.error_heading}", f"test_{wording.error}", style.number),
        *((f"Test {n}", f"test_{key}", style.share) for n, key in shares if f"test_{key}" in table),
    ]
    note = (
        f"The test set has {counted(validation.test.rows, 'complete row')}. Its score compares "
        "with the mean of the training rows, not with its own."
    )
    if validation.unseen_in_test:
        rows = counted(validation.unseen_in_test, "row")
        note += f" A new level, in {rows}, is predicted at the training rows' average."
    return Section("Error on the test set", tabulated(table, columns), notes=[note])


def frequency_section(validation: Validation, style: Style) -> Section | None:
    if (shown := _frequent(validation)).empty:
        return None
    rest = validation.selection_frequency.drop(shown.index).max(axis=1)
    counts = {"Selected no more often": (rest > 0).sum(), "Never selected": (rest == 0).sum()}
    note = " ".join(f"{kind}: {counted(n, 'term')}." for kind, n in counts.items() if n)
    # Columns go by position, since a model may have any name.
    columns: list[Column] = [(heading(name), str(j), percent) for j, name in enumerate(shown)]
    numbered = shown.set_axis([key for _, key, _ in columns], axis=1)
    table = tabulated(numbered, [("Term", "index", style.name), *columns])
    return Section("Share of splits in which each term is selected", table, notes=[note])


def _frequent(validation: Validation) -> pd.DataFrame:
    table = validation.selection_frequency
    table = table.loc[table.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    return table[table.max(axis=1) > 0].head(MOST_TERMS_SHOWN)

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
from .result import Result, Sections, derived
from .words import OWN_NAMES, capitalized, describe_sample, heading, spoken

MOST_TERMS_SHOWN = 20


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
        the share of that explained. Two classes add `accuracy` and `auc`. A test set adds
        `test_mse`, `test_r2` and so on.
        """
        return self._validation.summary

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
            "errors": partial(error_section, validation),
            "frequency": partial(frequency_section, validation),
            "summary": lambda style: Section("What this shows", text=[verdict(validation, style)]),
        }


def error_section(validation: Validation, style: Style) -> Section:
    design, wording = validation.design, validation.design.family.wording
    table = validation.summary.rename_axis("model").astype({"difference": object})
    table.loc[[validation.best, *validation.identical], ["difference", "difference_se"]] = (
        "best",
        np.nan,
    )
    scores = [
        (name, key) for name, key in [("Accuracy", "accuracy"), ("AUC", "auc")] if key in table
    ]
    columns: list[Column] = [
        ("Model", "model", heading),
        (wording.error_heading, wording.error, style.number),
        ("(SE)", "se", style.bracketed),
        (wording.share_heading, "r2", style.share),
        *((name, key, style.share) for name, key in scores),
        ("Above best", "difference", lambda gap: gap if gap == "best" else style.number(gap)),
        ("(SE)", "difference_se", style.bracketed),
    ]
    notes = [
        f"Resampling: {design.folds.scheme.describe()}. Searches and tuning are redone in every "
        "training set."
    ]
    if validation.test:
        columns.append((f"Test {wording.error_heading}", f"test_{wording.error}", style.number))
        columns.append((f"Test {wording.share_heading}", "test_r2", style.share))
        columns += [(f"Test {name}", f"test_{key}", style.share) for name, key in scores]
        notes.append(
            f"The test set has {counted(validation.test.rows, 'complete row')}. Its "
            f"{wording.share_heading} compares with the mean of the training rows, not with its "
            "own."
        )
    if worse := listed([heading(name) for name in validation.worse_within_error]):
        notes.append(f"Worse despite the SE, by losing nearly every split or by far: {worse}.")
    if design.sample.weights is not None:
        notes.append("Errors are weighted within each split, and the splits count equally.")
    if missing := listed([name for name in validation.procedures if name not in table.index]):
        notes.append(f"Not shown, because some training sets have too few rows: {missing}.")
    return Section("Cross-validated error", tabulated(table, columns), notes=notes)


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


def verdict(validation: Validation, style: Style) -> str:
    design, ranking = validation.design, _ranking(validation, style)
    if not (nested := design.factors_within_groups(design.spec.all_terms)):
        return ranking
    factors = style.names(design.spec.layout.names[t] for t in nested)
    return (
        f"{ranking} That is for new groups, where {factors} is of no use. For more rows of the "
        "same groups, cross-validate without groups."
    )


def _ranking(validation: Validation, style: Style) -> str:
    best, wording = validation.best, validation.design.family.wording
    r2 = style.share(validation.summary["r2"][best])
    score = f"{wording.share_words} {r2}"
    if best == NULL:
        return "No model predicts new rows better than the mean does."
    if len(validation.splits) == 1:
        sentence = f"has the least error ({score}), but one split cannot say how surely."
        return capitalized(f"{called(best)} {sentence}", best)
    if not validation.beats_the_mean:
        return (
            "No model can be told from the mean at predicting new rows: the highest "
            f"{wording.share_words}, {r2}, could be chance."
        )
    leaders = [best, *validation.identical]
    others = listed([called(name) for name in validation.tied if name not in leaders])
    if len(leaders) > 1:
        lead = f"{listed([called(name) for name in leaders])} predict new rows alike ({score})"
        ending = f", and cannot be told apart from {others}." if others else "."
    elif len(validation.names) == 2:
        lead, ending = f"{called(best)} predicts new rows better than the mean ({score})", "."
    else:
        lead = f"{called(best)} predicts new rows best ({score})"
        ending = "." if validation.worse_within_error else ", and clearly so."
        if others:
            ending = f", but cannot be told apart from {others}."
    return capitalized(lead + ending, best)


def called(name: str) -> str:
    """A model inside a sentence. The user's name for it could be any word, so it is quoted."""
    return spoken(name) if name in OWN_NAMES else f"“{name}”"


def _frequent(validation: Validation) -> pd.DataFrame:
    table = validation.selection_frequency
    table = table.loc[table.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    return table[table.max(axis=1) > 0].head(MOST_TERMS_SHOWN)

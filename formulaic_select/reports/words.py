"""How reports name their rows, models and coefficients."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.design import Design
from ..errors import counted, listed
from ..families import BINOMIAL
from ..formula.design.coding import Coding
from ..formula.design.layout import Layout
from ..inference.exposure import DOUBLE_SELECTION
from ..procedures.catalogue import CATALOGUE
from ..procedures.rules import Rules
from ..render.style import Style
from .units import units_in_header

OWN_NAMES = {*CATALOGUE, DOUBLE_SELECTION, "unadjusted", "true", "short"}
WORDS = ["term", "level", "reference"]
ERRORS = {"ordinary": "ordinary", "robust": "robust (HC2)", "clustered": "cluster-robust (CR2)"}
UNCHECKED = "The rows' order was not examined, nor their influence: for those, pass data.compute()."


def heading(name: str) -> str:
    """A model's name at the head of a column or a sentence. The user's own stay as typed."""
    return name.replace("_", " ").capitalize() if name in OWN_NAMES else name


def called(name: str) -> str:
    """A model inside a sentence. The user's name for it could be any word, so it is quoted."""
    if name in ("null", "full"):
        return f"the {name} model"
    return name.replace("_", " ") if name in OWN_NAMES else f"“{name}”"


def all_called(names: Iterable[str]) -> str:
    return listed([called(name) for name in names])


def capitalized(sentence: str, opens_with: str) -> str:
    """A sentence that opens with this model's name."""
    return sentence[0].upper() + sentence[1:] if opens_with in OWN_NAMES else sentence


@dataclass(frozen=True)
class SampleDescription:
    """The response, and which rows and columns were used."""

    design: Design

    def lines(self, style: Style) -> list[str]:
        design, spec, sample = self.design, self.design.spec, self.design.sample
        line = f"Response: {style.name(spec.response.variable.name)}. {self._rows(style)}"
        if sample.weights is not None:
            line += f" Weights: {style.name(sample.weights_column or 'as given')}."
        if spec.offsets:
            line += f" With {style.names(offset.variable.name for offset in spec.offsets)}."
        left_out = [f"Left out as {why}: {style.names(own)}." for why, own in spec.left_out.items()]
        unchecked = "" if design.is_in_memory else UNCHECKED
        return list(filter(None, [line, self._gaps(style), *left_out, unchecked]))

    def with_family(self, style: Style) -> list[str]:
        first, *others = self.lines(style)
        if self.design.family.is_least_squares:
            return [first, *others]
        family = self.design.family
        dispersion = ", with an estimated dispersion" if family.estimates_dispersion else ""
        return [first, f"{family.title}, for {self._modelled(style)}{dispersion}.", *others]

    def _rows(self, style: Style) -> str:
        design, sample = self.design, self.design.sample
        causes = {"missing values": sample.missing, "zero weight": sample.weightless}
        dropped = [f"{count:,} dropped for {cause}" for cause, count in causes.items() if count]
        used = f"{design.count:,} used, {', '.join(dropped) or 'none dropped'}"
        used += units_in_header(design)
        if sample.counts is None:
            return f"Rows: {used}."
        column = style.name(sample.counts_column or "as given")
        return f"Cases: {used}. Counts: {column}, in {counted(len(sample.counts), 'row')}."

    def _gaps(self, style: Style) -> str:
        imputed, levels, sentences = self.design.sample.imputed, self.design.spec.gap_levels, []
        if imputed:
            cells = counted(sum(imputed.values()), "cell")
            sentences.append(f"Imputed: {cells} of {style.names(imputed, 4)}.")
        if levels:
            sentences.append(f"Gaps are a level of {style.names(levels)}.")
        return " ".join(sentences)

    def _modelled(self, style: Style) -> str:
        response = self.design.spec.response
        if self.design.family.name != BINOMIAL.name:
            return "the log of the mean"
        if response.is_trials:
            return "the log-odds of a success"
        event = response.classes[1] if response.classes else "1"
        return f"the log-odds of {style.name(response.variable.name)} = {event}"


def describe_sample(design: Design, style: Style) -> list[str]:
    return SampleDescription(design).with_family(style)


def describe_rules(design: Design, rules: Rules, style: Style) -> str:
    names = design.spec.layout.names
    line = f"Criterion: {rules.criterion.describe(design.family)}. Candidate terms: {len(names):,}."
    if rules.kept_terms:
        line += f" Always kept: {style.names(names[t] for t in rules.kept_terms)}."
    if rules.max_terms < len(names):
        line += f" Most terms allowed: {rules.max_terms}."
    return line


def coefficient_words(layout: Layout, coding: Coding) -> pd.DataFrame:
    """Each coefficient's `term` and, if that has a factor, its `level` and `reference`."""
    terms = list(dict.fromkeys(coding.owners.tolist()))
    table = np.full((len(coding.names), len(WORDS)), "", dtype=object)
    table[: layout.intercept, 0] = "Intercept"
    slopes = table[layout.intercept :]  # a view
    slopes[:, 0] = np.array(layout.names, dtype=object)[coding.owners]
    if factors := list(filter(layout.has_factor, terms)):
        has_factor = np.isin(coding.owners, factors)
        slopes[has_factor, 1:] = np.array(layout.words(terms), dtype=object)[has_factor]
    return pd.DataFrame(table, coding.names, WORDS, dtype=object)


def coefficient_label(name: str, words: pd.DataFrame, style: Style) -> str:
    """On one line, as "species: Gentoo"."""
    term, level, reference = (words.at[name, key] for key in WORDS)
    if not level or style.has_label(name):
        return style.name(name)
    return style.name(term) if is_flag(level, reference) else f"{style.name(term)}: {level}"


def is_flag(level: str, reference: str) -> bool:
    return (level, reference) == ("True", "False")


def with_plain_names(lines: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    """A frame with a column for each coefficient, named as a plot names them."""
    levels = words.index[words["level"] != ""]
    renamed = lines.rename(
        columns={name: coefficient_label(name, words, Style()) for name in levels}
    )
    return renamed if renamed.columns.is_unique else lines

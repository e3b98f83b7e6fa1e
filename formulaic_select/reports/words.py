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

OWN_NAMES = {*CATALOGUE, DOUBLE_SELECTION, "unadjusted", "true", "short"}
FAMILY_LINES = {
    "binomial": "Logistic regression, for the log-odds of {}.",
    "poisson": "Poisson regression, for the log of the mean.",
}
WORDS = ["term", "level", "reference"]
ERRORS = {"ordinary": "ordinary", "robust": "robust (HC2)", "clustered": "cluster-robust (CR2)"}
UNCHECKED = "The checks for copied and dominant rows are left out: for those, pass data.compute()."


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
        causes = {"missing values": sample.missing, "zero weight": sample.weightless}
        dropped = [f"{count:,} dropped for {cause}" for cause, count in causes.items() if count]
        line = f"Response: {style.name(spec.response.variable.name)}. "
        line += f"Rows: {design.count:,} used, {', '.join(dropped) or 'none dropped'}"
        line += f", in {counted(design.source.unit_count, 'group')}." if design.is_grouped else "."
        if sample.weights is not None:
            line += f" Weights: {style.name(sample.weights_column or 'as given')}."
        if spec.offsets:
            line += f" With {style.names(offset.variable.name for offset in spec.offsets)}."
        left_out = [f"Left out as {why}: {style.names(own)}." for why, own in spec.left_out.items()]
        return [line, *left_out] if design.is_in_memory else [line, *left_out, UNCHECKED]

    def with_family(self, style: Style) -> list[str]:
        family, response = self.design.family.name, self.design.spec.response
        lines = self.lines(style)
        if family in FAMILY_LINES:
            modelled = response.classes[1] if response.classes and family == BINOMIAL.name else "1"
            event = f"{style.name(response.variable.name)} = {modelled}"
            lines.insert(1, FAMILY_LINES[family].format(event))
        return lines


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

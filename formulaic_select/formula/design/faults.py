"""One refusal for all the variables at fault, with a formula that does without them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from ...arrays import Mask
from ...errors import FormulaicSelectError, listed
from ..functions.namespace import FUNCTIONS
from ..syntax.expanded import Formula
from ..syntax.terms import written
from ..syntax.translate import Variable
from .columns import is_mostly_empty
from .sample import Sample

MOST_EXPLAINED = 10


class Fault(NamedTuple):
    sentence: str  # names the cause and the way out
    replacement: str = ""  # what a formula can write instead, if anything
    left_out_as: str = ""  # why `.` leaves it out, if it does so in place of a refusal


@contextmanager
def noting(faults: dict[Variable, Fault], variable: Variable) -> Iterator[None]:
    """Keep a refusal of this variable for later."""
    try:
        yield
    except FormulaicSelectError as error:
        faults[variable] = Fault(str(error))


def refusal(
    formula: Formula, faults: Mapping[Variable, Fault], also: Iterable[str] = ()
) -> FormulaicSelectError:
    lines = [*_sentences(faults), *also]
    # Without its response, its offset or a term in a name that we do not know, a formula would ask
    # another question.
    unknown = [variable for variable in faults if not FUNCTIONS.keys() >= set(variable.free_names)]
    can_mend = faults and faults.keys().isdisjoint([formula.response, *formula.offsets, *unknown])
    if can_mend and (mended := _mended(formula, faults)):
        lines += ["This formula works with the data as it is:", mended]
    return FormulaicSelectError("\n".join(lines))


def too_few_rows(
    formula: Formula,
    faults: dict[Variable, Fault],
    sample: Sample,
    answered: Mask,
    gaps: Mapping[str, Mask],
) -> FormulaicSelectError:
    counts = {formula.response.name: int((~answered).sum()), **sample.gaps}
    sentence = too_few_sentence(len(sample.index), len(answered), counts)
    if any(not is_mostly_empty(gap[answered]) for gap in gaps.values()):
        sentence += ' Or pass missing="impute".'
    if answered.sum() < 2 or sample.weightless or not sample.gaps.keys() <= gaps.keys():
        return FormulaicSelectError("\n".join([*_sentences(faults), sentence]))
    # Keep the most complete predictors, while half of the rows with a response remain.
    kept, costly = answered, set()
    for name in sorted(sample.gaps, key=counts.__getitem__):
        remaining = kept & ~gaps[name]
        if remaining.sum() >= max(2, answered.sum() / 2):
            kept = remaining
        else:
            costly.add(name)
    for variable in formula.predictors:
        if costly.intersection([variable.name, *variable.columns]):
            faults[variable] = Fault(faults[variable].sentence if variable in faults else "")
    return refusal(formula, faults, also=[sentence])


def too_few_sentence(used: int, rows: int, gaps: Mapping[str, int]) -> str:
    sentence = (
        f"A fit needs at least 2 complete rows of positive weight, and {used} of {rows:,} are."
    )
    if worst := sorted(filter(gaps.get, gaps), key=lambda name: -gaps[name]):
        costs = listed([f"{name} ({gaps[name]:,} rows)" for name in worst])
        sentence += f" Values are missing in {costs}. Fill them in, or leave those out."
    return sentence


def _sentences(faults: Mapping[Variable, Fault]) -> list[str]:
    explained = [variable for variable in faults if faults[variable].sentence]
    lines = [faults[variable].sentence for variable in explained[:MOST_EXPLAINED]]
    if others := [repr(variable.name) for variable in explained[MOST_EXPLAINED:]]:
        lines.append(f"Also at fault: {', '.join(others)}.")
    return lines


def _mended(formula: Formula, faults: Mapping[Variable, Fault]) -> str:
    """The formula with each variable at fault replaced or left out, unless no term would remain."""

    def source(variable: Variable) -> str:
        return faults[variable].replacement if variable in faults else variable.source

    terms = [[source(variable) for variable in term] for term in formula.terms]
    terms = [term for term in terms if all(term)]
    if not terms:
        return ""
    in_interactions = {variable for term in formula.terms if len(term) > 1 for variable in term}
    if formula.has_dot and not any(v.code or v in in_interactions for v in faults):
        removed = [f" - {variable.source}" for variable in faults]
        added = [f" + {fault.replacement}" for fault in faults.values() if fault.replacement]
        return "".join([formula.text, *removed, *added])
    offsets = [offset.source for offset in formula.offsets]
    return written(formula.response, map(":".join, terms), formula.intercept, offsets)

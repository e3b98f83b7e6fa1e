"""One look at a partition, for all that a Spec is learnt from.

Which rows are used depends on which columns are left out, and that is known only once every
partition has been seen. So a partition counts its used rows as if just its own empty columns
were left out, and files them under their names.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable, is_object_dtype, is_string_dtype

from ..arrays import Mask
from ..formula.design.ambiguity import find_fault
from ..formula.design.columns import Columns, column_positions
from ..formula.design.faults import Fault, noting
from ..formula.design.sample import complete_rows, draw_sample
from ..formula.design.values import Reading, extreme_columns
from ..formula.functions.expression import Evaluated, Expression, Inputs, Transform
from ..formula.syntax.expanded import Formula
from ..formula.syntax.translate import Variable
from .content import checksum, content_hashes
from .copy_sample import CopySample
from .profile import Profile, joined
from .row_by_row import Probe
from .transform_state import COLLECTORS, TransformState
from .used_rows import UsedRows, distinct_groups, group_hashes, values_seen

Step = tuple[Variable, str]  # a variable, and the code of all or part of it


@dataclass(eq=False)
class Scan:
    rows: int
    profile: Profile
    faults: dict[Variable, Fault] = field(default_factory=dict)
    answered: Profile | None = None  # of the rows that have a response, if there are any
    states: dict[Step, TransformState] = field(default_factory=dict)
    probes: dict[Step, Probe] = field(default_factory=dict)
    unanswered: int = 0  # the rows without a response
    gaps: Counter[str] = field(default_factory=Counter)  # in the other rows, by name
    # The expressions that are not missing in just the rows where one of their columns is.
    with_own_gaps: set[Variable] = field(default_factory=set)
    # These two go by the empty columns that were taken to be left out.
    weightless: Counter[frozenset[str]] = field(default_factory=Counter)
    used_rows: dict[frozenset[str], UsedRows] = field(default_factory=dict)

    def __add__(self, other: "Scan") -> "Scan":
        faults = other.faults | self.faults
        for step, probe in self.probes.items():
            if step in other.probes and step[0] not in faults:
                with noting(faults, step[0]):
                    probe.check_beside(other.probes[step])
        states = {step: own for step, own in self.states.items() if step[0] not in faults}
        answered = [own for own in (self.answered, other.answered) if own]
        return Scan(
            self.rows + other.rows,
            self.profile + other.profile,
            faults,
            reduce(add, answered) if answered else None,
            joined(states, other.states),
            other.probes | self.probes,
            self.unanswered + other.unanswered,
            self.gaps + other.gaps,
            self.with_own_gaps | other.with_own_gaps,
            self.weightless + other.weightless,
            joined(self.used_rows, other.used_rows),
        )

    def without_rows(self) -> "Scan":
        return replace(self, probes={})


@dataclass(frozen=True, eq=False)
class Scanner:
    formula: Formula
    steps: Sequence[tuple[Variable, Expression]]  # each variable, with all or part of its code
    weights: str | None
    groups: str | None

    @property
    def counts_rows(self) -> bool:
        """Not while some expression can only be computed in part."""
        return all(step.variable == variable for variable, step in self.steps)

    def __call__(self, frame: pd.DataFrame, number: int) -> Scan | None:
        if not len(frame):
            return None
        formula, faults = self.formula, dict[Variable, Fault]()
        columns = Columns.read(frame, formula.columns(), column_positions(frame))
        scan = Scan(len(frame), self._profile(columns, faults), faults)
        readings = {}
        if not formula.response.code:
            readings[formula.response] = Reading.of(formula.response, None, columns)
        for variable, step in self.steps:
            with noting(faults, variable):
                inputs = _inputs(variable, columns, frame)
                evaluated = _take_step(variable, step, inputs, scan)
                readings[variable] = Reading(variable, None, *evaluated)
        if formula.response not in readings:
            return scan
        if (answered := ~readings[formula.response].missing).any():
            scan.answered = scan.profile
            if not answered.all():
                scan.answered = self._profile(columns.take(answered), faults)
        if self.counts_rows:
            self._count(scan, frame, number, columns, readings)
        return scan

    def _profile(self, columns: Columns, faults: dict[Variable, Fault]) -> Profile:
        names, counted = self.formula.columns(), set(self.formula.plain)
        try:
            return Profile.of(columns, names, counted)
        except TypeError:  # some column holds lists or the like, and cannot be counted
            for name in counted.intersection(columns.others):
                if not all(map(is_hashable, columns[name])):
                    counted.remove(name)
                    faults[Variable(name)] = find_fault(Variable(name), columns[name]) or Fault("")
            return Profile.of(columns, names, counted)

    def _count(
        self,
        scan: Scan,
        frame: pd.DataFrame,
        number: int,
        columns: Columns,
        readings: dict[Variable, Reading],
    ) -> None:
        formula = self.formula
        answered = ~readings[formula.response].missing
        computed = [own for variable, own in readings.items() if variable != formula.response]
        plain = {name: gap for name, gap in columns.gaps.items() if name in formula.plain}
        empty = frozenset(name for name, gap in plain.items() if gap.all()) - formula.named
        gaps = {name: gap for name, gap in plain.items() if name not in empty}
        gaps |= {reading.variable.name: reading.missing for reading in computed}
        sample = draw_sample(frame, answered, gaps, self.weights, self.groups)

        scan.unanswered = int((~answered).sum())
        lacking = {name: int((gap & answered).sum()) for name, gap in columns.gaps.items()}
        scan.gaps = Counter(lacking | sample.gaps)
        scan.with_own_gaps = {own.variable for own in computed if _has_own_gaps(own, columns)}
        scan.weightless[empty] = sample.weightless
        if not (used := sample.complete).any():
            return

        faults: dict[Variable, Fault] = {}
        kept = columns.take(used)
        for reading in extreme_columns(kept, set(formula.plain) - empty):
            with noting(faults, reading.variable):
                reading.numbers(kept)
        content, hashes = content_hashes(frame), np.empty(0, np.uint64)
        if self.groups is not None:
            hashes = group_hashes(self.groups, frame)[used]
        scan.used_rows[empty] = UsedRows(
            {number: int(used.sum())},
            {number: checksum(content)},
            0.0 if sample.weights is None else float(np.log(sample.weights).sum()),
            distinct_groups(hashes),
            CopySample.of(frame, content, np.flatnonzero(used)),
            scan.profile if used.all() else self._profile(kept, faults),
            values_seen([reading.take(used) for reading in readings.values()], kept, faults),
            faults,
        )


def _take_step(variable: Variable, step: Expression, inputs: Inputs, scan: Scan) -> Evaluated:
    """Its values, with a placeholder for any learner that is still to be learnt."""
    key, states = (variable, step.variable.code), list[TransformState]()

    def collect(name: str, *arguments: Any, **options: Any) -> Transform:
        states.append(COLLECTORS[name](*arguments, **options))
        return states[-1].placeholder

    step = replace(step, dtypes={name: column.dtype for name, column in inputs.items()})
    evaluated = step.rehearse(inputs, {name: partial(collect, name) for name in COLLECTORS})
    if states:
        scan.states[key] = states[0]
        step = replace(step, transforms=(*step.transforms, states[0].placeholder))
    scan.probes[key] = Probe.of(step, inputs, evaluated.values)
    return evaluated


def _inputs(variable: Variable, columns: Columns, frame: pd.DataFrame) -> Inputs:
    """A column of text is still text in a partition where it has no value."""
    dtypes = frame.dtypes.rename(str)
    inputs = {name: columns[name] for name in variable.columns}
    for name in inputs.keys() & columns.places.keys():
        if is_string_dtype(dtypes[name]) and not is_object_dtype(dtypes[name]):
            inputs[name] = pd.Series([None] * len(frame), dtype=object)
    return inputs


def _has_own_gaps(reading: Reading, columns: Columns) -> bool:
    gaps: list[Mask] = [columns.gaps[n] for n in reading.variable.columns if n in columns.gaps]
    return not np.array_equal(~reading.missing, complete_rows(len(reading.missing), gaps))

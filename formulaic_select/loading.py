"""From a formula and a frame, in memory or in partitions, to a Design."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .arrays import Floats
from .data.design import Design
from .data.rows import Rows
from .data.units import Dependence
from .errors import FormulaicSelectError, check_choice, listed
from .families import BINOMIAL, FAMILIES, GAUSSIAN, POISSON, TRIALS, Family
from .formula.design.cases import Cases
from .formula.design.columns import as_frame, is_dask_frame
from .formula.design.construction import learn_spec
from .formula.design.gaps import WAYS
from .formula.design.new_rows import encode_labelled
from .formula.design.response import Response, cbind_advice
from .formula.design.sample import Sample
from .formula.design.spec import Spec
from .formula.syntax.translate import Variable
from .limits import COPIES_IN_A_GLM, OF_A_DESIGN, check_size
from .partitioned.dask_frames import held_out_source, learn_source
from .partitioned.rows import refuse

# No two exposures differ by a factor of e to this power.
WIDEST_LOG_EXPOSURES = 30
# Below this, a Poisson deviance comes near the absolute tolerance of its fit.
LEAST_RATE = 1e-7


def build_design(
    formula: str,
    data: Any,
    weights: Any = None,
    groups: Any = None,
    family: str | None = None,
    counts: Any = None,
    missing: str | None = None,
    *,
    hierarchical: bool = True,
    relative: bool = False,
    observed: Sequence[Variable] = (),
) -> Design:
    """Without a `family`, two classes and cbind() are binomial, and all else is Gaussian.

    `relative` says that the scale of the weights means nothing, in any family. Gaps in the
    `observed` variables are never imputed.
    """
    if family is not None:
        check_choice("family", family, FAMILIES)
    allow_classes = family is None or FAMILIES[family].name == BINOMIAL.name
    if is_dask_frame(data):
        _check_options_for_dask(family, counts, missing)
        spec, sample, source = learn_source(
            formula, data, weights, groups, allow_classes, hierarchical
        )
        _check_is_least_squares(_family_of(spec.response, family))
        return Design(spec, GAUSSIAN, source, sample, is_from_pandas=False)
    learn = partial(
        learn_spec,
        allow_classes=allow_classes,
        hierarchical=hierarchical,
        missing=missing,
        observed=observed,
    )
    if counts is None:
        spec, sample, x, y, offset = learn(formula, data, weights, groups)
    else:
        cases = Cases.of(as_frame(data), counts)
        per_case = cases.repeated("weights", weights), cases.repeated("groups", groups)
        spec, sample, x, y, offset = learn(formula, cases.frame, *per_case, reserved=cases.reserved)
        sample = cases.on_table(sample)
    chosen = _family_of(spec.response, family)
    if not chosen.is_least_squares:
        check_size(len(x), x.shape[1], OF_A_DESIGN, COPIES_IN_A_GLM)
    _check_response(spec.response, y, chosen)
    if chosen.name == POISSON.name:
        _check_rates(spec, y, offset)
    sample = _with_relative_weights(sample, chosen, relative)
    known = None if counts is None else Dependence.declared(len(y), sample.groups)
    rows = Rows(x, y, sample.weights, sample.groups, spec.rounding, known_dependence=known)
    rows = _for_family(rows, offset, chosen)
    if np.ptp(rows.y) == 0:
        when = "as a share of the trials" if chosen.has_trials else "once the offset is taken off"
        raise FormulaicSelectError(f"The response is constant {when}.")
    return Design(spec, chosen, rows, sample, is_from_pandas=isinstance(data, pd.DataFrame))


def held_out_design(design: Design, frame: Any) -> Design:
    """The same columns on the complete rows of another frame."""
    spec, sample, family = design.spec, design.sample, design.family
    if is_dask_frame(frame):
        _check_options_for_dask(family.name, sample.counts_column, None)
        source = held_out_source(spec, frame, sample.weights_column)
        return replace(design, source=source, sample=replace(sample, unseen=source.unseen))
    if sample.counts_column:
        frame = Cases.of(as_frame(frame, "test"), sample.counts_column).frame
    new = encode_labelled(spec, frame, sample.weights_column)
    _check_response(spec.response, new.y, family)
    rows = Rows(new.x, new.y, new.weights, known_dependence=Dependence.declared(len(new.y)))
    # Without exposure or trials, a row has no outcome to predict.
    at_risk = (new.offset > -np.inf) & (new.y.any(axis=1) if family.has_trials else True)
    if not at_risk.any():
        raise FormulaicSelectError("test has no row with any exposure or trial.")
    rows = _for_family(rows.take(np.flatnonzero(at_risk)), new.offset[at_risk], family)
    return replace(design, source=rows, sample=replace(sample, unseen=new.unseen))


def _for_family(rows: Rows, offset: Floats | None, family: Family) -> Rows:
    """Trials become a share and a weight. Least squares takes the offset off the response."""
    y, weights = rows.y, rows.weights
    if family.has_trials:
        y, weights = y[:, 0] / y.sum(axis=1), y.sum(axis=1) * rows.weights_or_ones
    if family.is_least_squares and offset is not None:
        y = y - offset
    return replace(rows, y=y, weights=weights, offset=offset, family=family)


def _with_relative_weights(sample: Sample, family: Family, relative: bool) -> Sample:
    """A binomial deviance grows with the weights, and what a criterion charges does not."""
    weights = sample.weights
    if weights is None or not (relative or family.name == BINOMIAL.name):
        return sample
    could_count = np.ptp(weights) > 0 and (weights % 1 == 0).all() and sample.counts is None
    if could_count and not relative:
        counts = f"counts={sample.weights_column!r}" if sample.weights_column else "them as counts="
        raise FormulaicSelectError(
            "The weights are whole numbers, which for a binomial model can mean two things. If a "
            f"row stands for that many cases, pass {counts} in place of weights. If they are "
            "relative, as a survey's are, first divide them by their sum."
        )
    return replace(sample, weights=weights / weights.mean())


def _family_of(response: Response, name: str | None) -> Family:
    if response.is_trials:
        return TRIALS if name in (None, BINOMIAL.name) else FAMILIES[name]
    if name:
        return FAMILIES[name]
    has_labels = bool(response.classes) and not response.is_boolean
    return BINOMIAL if has_labels else GAUSSIAN


def _check_options_for_dask(family: str | None, counts: Any, missing: str | None) -> None:
    _check_is_least_squares(FAMILIES[family or GAUSSIAN.name])
    if counts is not None:
        refuse("counts=")
    if missing is not None:
        check_choice("missing", missing, WAYS)
    if missing == "impute":
        refuse('missing="impute"')


def _check_is_least_squares(family: Family) -> None:
    if not family.is_least_squares:
        refuse(f"A {family.name} model")


def _check_response(response: Response, y: Floats, family: Family) -> None:
    variable = response.variable
    if family.has_trials and not response.is_trials:
        raise FormulaicSelectError(
            f"family={family.full_name!r} is for a response of cbind(successes, failures). For two "
            "classes, use family='binomial'."
        )
    if family.has_classes and not np.isin(y, [0, 1]).all():
        values = [f"{value:g}" for value in np.unique(y)]
        way_out = f" Name the class to model, as in I({variable.source} == {values[-1]})."
        if y.min() >= 0 and y.max() <= 1:
            way_out = " For shares of trials, write the response as cbind(successes, failures)."
        raise FormulaicSelectError(
            f"A binomial response is 0 or 1, boolean or two classes, but {variable.name!r} holds "
            f"{listed(values, 4)}.{cbind_advice(variable) or way_out}"
        )
    if family.name == POISSON.name and y.min() < 0:
        raise FormulaicSelectError(
            f"A Poisson response cannot be negative, but {variable.name!r} holds {y.min():g}. "
            "Correct the value, or use family='gaussian'."
        )


def _check_rates(spec: Spec, y: Floats, offset: Floats | None) -> None:
    if y.max() < LEAST_RATE:
        raise FormulaicSelectError(
            f"A Poisson response of at most {y.max():.3g} is too small to fit accurately. Give the "
            "counts, with offset(log(exposure)), or give the rate in larger numbers."
        )
    unlogged = [own.variable.name for own in spec.offsets if "log(" not in own.variable.name]
    if unlogged and offset is not None and np.ptp(offset) > WIDEST_LOG_EXPOSURES:
        exposure = unlogged[0].removeprefix("offset")
        raise FormulaicSelectError(
            f"A Poisson model's offset is the logarithm of an exposure, but this one runs from "
            f"{offset.min():,g} to {offset.max():,g}. Write offset(log{exposure})."
        )

"""The ceiling: all the numbers of learnability, and the two ways to ask for them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats
from ...data.design import Design
from ...data.units import UnitKind
from ...errors import FormulaicSelectError, check_choice, check_count
from .accuracy import Classes
from .bounds import Estimate, Pending, finished
from .clustered import Clustered
from .components import Components
from .draws import averaged, independent_draws
from .methods import Estimator, from_components, from_rows

FEWEST_ROWS = 10
# An interval wider than this is no basis for a decision. Both are judgements.
TOO_WIDE = {"r2": 0.5, "accuracy": 0.25}
NEARLY_ALL_SCORES = 0.95
DECIMALS = 3  # figures that agree this far are printed alike
INDEPENDENT = {
    "rows": "complete rows",
    "groups": "rows from different groups",
    "blocks": "blocks of rows in order",
    "copies": "rows that are not copies",
}
ACCURACY = "Learnability as accuracy, unlike metric='r2',"


@dataclass(frozen=True, eq=False)
class Ceiling:
    """The R² or accuracy that the best linear model would reach with unlimited rows.

    Where rows are plenty, the R² `estimate` comes from their summary. The rows themselves are read
    when a bound is first wanted.
    """

    rows: int  # the independent ones
    columns: int
    unit_kind: UnitKind
    knows_covariance: bool
    _raw: Estimate | Pending
    _classes: Classes | None  # if the metric is accuracy
    _reached: float = 0.0

    @property
    def method(self) -> str:
        """The estimator that was used: "classical", "reml" or "kong_valiant"."""
        return self._raw.method

    @property
    def metric(self) -> str:
        return "r2" if self._classes is None else "accuracy"

    @property
    def estimate(self) -> float:
        if isinstance(self._raw, Pending) and self._classes is None:
            return max(float(self._raw.value), self._reached)
        return self._bounded.value

    @property
    def unclipped(self) -> float:
        """The estimate before it is held within its bounds, or raised."""
        r2 = float(self._raw.value)
        return r2 if self._classes is None else self._classes.gaussian_accuracy(r2)

    @property
    def interval(self) -> tuple[float, float]:
        return self._bounded.low, self._bounded.high

    @property
    def at_least(self) -> float:
        return self._bounded.floor

    @property
    def baseline(self) -> float:
        """What no column at all achieves: an R² of 0, or the majority class's share."""
        return 0.0 if self._classes is None else self._classes.majority

    @property
    def beats_baseline(self) -> bool:
        """Whether the whole interval lies above the baseline."""
        return round(self.interval[0], DECIMALS) > round(self.baseline, DECIMALS)

    @property
    def conclusive(self) -> bool:
        """Whether the interval is narrow enough to act on."""
        low, high = self.interval
        # With a rare class, even a narrow interval can run from no skill to no errors.
        most_skill = (high - self.baseline) / (1 - self.baseline)
        if not self.beats_baseline and most_skill > TOO_WIDE["r2"]:
            return False
        return high - low <= TOO_WIDE[self.metric]

    @property
    def says_nothing(self) -> bool:
        """Whether the interval runs from no skill to no error."""
        low, high = self.interval
        return high - max(low, self.baseline) > NEARLY_ALL_SCORES * (1 - self.baseline)

    @property
    def assumes_gaussian_score(self) -> bool:
        """Whether it is an accuracy that the rows were too few to check."""
        return self._classes is not None and self._classes.measured is None

    @property
    def was_raised(self) -> bool:
        return self._reached > 0

    @cached_property
    def r2(self) -> Estimate:
        """On the scale of R², whatever the metric."""
        r2 = finished(self._raw).clipped()
        return _lifted(r2, self._reached) if self._classes is None else r2

    def on_metric(self, r2: Floats) -> Floats:
        """What predictions with each of these R² would score."""
        if self._classes is None:
            return r2
        return np.array([self._classes.gaussian_accuracy(own) for own in r2])

    def as_r2(self) -> "Ceiling":
        """For two classes, the ceiling on the R² of their 0/1 label."""
        return self if self._classes is None else replace(self, _classes=None, _reached=0.0)

    def raised_to(self, reached: float) -> "Ceiling":
        """No lower than a cross-validated score, in the same metric, that a model has reached."""
        if round(reached, DECIMALS) > round(self.estimate, DECIMALS):
            return replace(self, _reached=float(reached))
        return self

    @cached_property
    def _bounded(self) -> Estimate:
        if self._classes is None:
            return self.r2
        return _lifted(self._classes.accuracy(self.r2), self._reached)


def estimate_ceiling(
    design: Design,
    *,
    method: str = "auto",
    metric: str | None = None,
    covariance: ArrayLike | None = None,
    unlabeled: object = None,
    order: int | None = None,
    eigenvalue_range: tuple[float, float] | None = None,
    seed: int = 0,
) -> Ceiling:
    """The options are those of `learnability`."""
    estimator = Estimator(method, covariance, unlabeled, order, eigenvalue_range)
    check_count("seed", seed, 0)
    metric = _metric(design, metric)
    if metric == "accuracy":
        design.source.in_memory(ACCURACY)
    if design.is_near_random_walk:
        raise FormulaicSelectError(
            "These rows move almost as a random walk, so they show no ceiling. Model their "
            "changes, as in y.diff() ~ x.diff(), or pass groups if they are many short series."
        )
    units = design.source.unit_count
    unit_kind: UnitKind = "rows" if units == design.count else design.source.unit_kind
    if units < FEWEST_ROWS:
        raise FormulaicSelectError(
            f"Learnability needs at least {FEWEST_ROWS} {INDEPENDENT[unit_kind]}, and there are "
            f"{units}."
        )
    if estimator.needs_only_components and unit_kind == "rows":
        raw = from_components(Components.of_design(design), method)
    elif estimator.allows_adjusted_r2 and (clustered := Clustered.of(design)):
        raw = clustered.estimate()
    else:
        draws = independent_draws(design, seed)
        raw = averaged([from_rows(rows, design.spec, estimator) for rows in draws])
    classes = Classes.of(design) if metric == "accuracy" else None
    return Ceiling(units, design.spec.width, unit_kind, estimator.knows_covariance, raw, classes)


def default_ceiling(design: Design, metric: str | None, seed: int) -> Ceiling | None:
    """By the default method, or None where the data cannot give one."""
    try:
        return estimate_ceiling(design, metric=metric, seed=seed)
    except FormulaicSelectError:
        return None


def _metric(design: Design, given: str | None) -> str:
    if given is None:
        has_classes = design.spec.response.classes and not design.spec.offsets
        return "accuracy" if has_classes else "r2"
    check_choice("metric", given, ("r2", "accuracy"))
    if given == "accuracy" and (values := len(np.unique(design.source.in_memory(ACCURACY).y))) != 2:
        raise FormulaicSelectError(
            "metric='accuracy' needs a response of two classes, and "
            f"{design.spec.response.variable.name!r} has {values:,} values. Use metric='r2'."
        )
    return given


def _lifted(estimate: Estimate, reached: float) -> Estimate:
    return estimate._replace(value=max(estimate.value, reached), high=max(estimate.high, reached))

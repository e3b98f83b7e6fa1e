"""What today's rows show of the columns and the response: all that a forecast starts from."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...data.design import Design
from .clustered import Clustered
from .components import Components
from .draws import independent_draws


class Pilot(NamedTuple):
    """The fields of `Components`, as they would be for independent rows."""

    m: float
    values: Floats
    effects: Floats
    rss: float
    directions: int  # in which the population's columns vary
    lone_share: float  # of the columns, those that are dummies of a single row

    @classmethod
    def of(cls, design: Design) -> "Pilot":
        if design.source.unit_count == design.count:
            data = Components.of_design(design)
        elif clustered := Clustered.of(design):
            return cls._worth(clustered.effective_rows - 1, clustered.data)
        else:
            data = Components.of(next(independent_draws(design, design.seed)))
        return cls._worth(data.m, data)

    @classmethod
    def _worth(cls, m: float, data: Components) -> "Pilot":
        share, directions = m / data.m, max(data.rank if data.free else data.d, 1)
        values, effects = share * data.values, np.sqrt(share) * data.effects
        return cls(m, values, effects, share * data.rss, directions, _lone_share(data))

    @property
    def free(self) -> float:
        return self.m - len(self.values)

    @property
    def population_values(self) -> Floats:
        """The eigenvalues of the columns' correlations, without the spread that chance adds.

        Ledoit and Wolf's shrinkage divides each λ by |λ·s(λ)|², where s is the Stieltjes transform
        of the sample's spectrum. Unlike a pull toward 1, it leaves tiny values tiny.
        """
        if not len(self.values):
            return np.ones(1)
        points = self.values * (1 + 1j * self.m ** (-1 / 3))  # off the axis, which smooths s
        transform = [(np.sum(1 / (self.values - z)) - self.free / z) / self.m for z in points]
        values = 1 / (self.values * np.abs(transform) ** 2)
        if unseen := self.directions - len(values):
            values = np.append(values, np.full(unseen, self.m / unseen / np.mean(1 / self.values)))
        return values / values.mean()


def _lone_share(data: Components) -> float:
    summary, used = data.path.summary, data.path.used
    means = summary.mean[used]
    is_dummy = np.isclose(summary.squares[used] / summary.weight, means * (1 - means), atol=0)
    is_lone = is_dummy & (np.minimum(means, 1 - means) * summary.count < 1.5)
    return np.count_nonzero(is_lone) / max(len(used), 1)

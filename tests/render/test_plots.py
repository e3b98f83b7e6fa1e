import sys
from itertools import combinations

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.text import Annotation, Text

import formulaic_select as fs
from tests.helpers import simulated


def test_line_labels_do_not_overlap_and_are_not_read_as_maths():
    data = simulated(0, 400, np.ones(14)).rename(columns={"x0": r"$\nosuch$", "x1": "_hidden"})
    figure = fs.backward("y ~ .", data).plot()
    figure.draw_without_rendering()
    labels = figure.findobj(Annotation)
    assert {r"\$\nosuch\$", "_hidden"} < {label.get_text() for label in labels}
    boxes = [Text.get_window_extent(label) for label in labels]
    assert len(boxes) == 14 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_one_panel_plots_draw_on_the_given_axes_in_standard_units(mtcars):
    figure, (left, right) = pyplot.subplots(1, 2)
    assert fs.ols("mpg ~ wt", mtcars).plot(ax=left) is figure
    assert left.lines[0].get_xdata()[0] == pytest.approx(mtcars.mpg.corr(mtcars.wt))
    assert not right.has_data()


def test_a_missing_matplotlib_is_explained(mtcars, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        fs.ols("mpg ~ wt", mtcars).plot()

import pytest

from formulaic_select.likelihood import refits
from formulaic_select.linalg import views


@pytest.fixture(autouse=True, params=["held", "computed"])
def _axes(request, monkeypatch):
    """Each test runs with axes that are held, and again with those of a large design."""
    if request.param == "computed":
        monkeypatch.setattr(views, "MOST_COPIED_CELLS", 0)
        monkeypatch.setattr(views, "PIECE_CELLS", 0)
        monkeypatch.setattr(refits, "BATCH_CELLS", 0)

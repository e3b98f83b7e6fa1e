"""The example data sets."""

from pathlib import Path

import pandas as pd

from .errors import check_choice

ROW_LABELS = {
    "longley": None,
    "mtcars": "model",
    "penguins": None,
    "statecrime": "state",
    "tecator": None,
}


def load_dataset(name: str) -> pd.DataFrame:
    """Load ``"longley"``, ``"mtcars"``, ``"penguins"``, ``"statecrime"`` or ``"tecator"``.

    The README.md beside the files gives each set's source and terms of use.
    """
    check_choice("name", name, ROW_LABELS)
    package = Path(__file__).parent
    # A wheel holds the folder inside the package; a checkout, beside it.
    home = package if (package / "datasets").is_dir() else package.parent
    return pd.read_csv(home / "datasets" / f"{name}.csv", index_col=ROW_LABELS[name])

"""The example data sets."""

from pathlib import Path

import pandas as pd

from .errors import check_choice

ROW_LABELS = {
    "ames": None,
    "longley": None,
    "mtcars": "model",
    "penguins": None,
    "pima": None,
    "statecrime": "state",
    "tecator": None,
}


def load_dataset(name: str) -> pd.DataFrame:
    """Load an example data set. The README.md beside the files gives its source and terms of use.

    Parameters
    ----------
    name : {"ames", "longley", "mtcars", "penguins", "pima", "statecrime", "tecator"}
        Their usual responses are price, TOTEMP, mpg, body_mass_g, type (two classes), murder
        and fat.

    Returns
    -------
    DataFrame
        A new copy at each call.

    Examples
    --------
    >>> import formulaic_select as fs
    >>> fs.load_dataset("pima")["type"].value_counts().to_dict()
    {'No': 132, 'Yes': 68}
    """
    check_choice("name", name, ROW_LABELS)
    package = Path(__file__).parent
    # A wheel holds the folder inside the package; a checkout, beside it.
    home = package if (package / "datasets").is_dir() else package.parent
    return pd.read_csv(home / "datasets" / f"{name}.csv", index_col=ROW_LABELS[name])

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import formulaic_select as fs
from tests.helpers import ROOT

LAYERS = [
    "arrays", "errors", "limits", "progress", "entry", "examples", "families", "linalg",
    "likelihood", "formula", "data", "partitioned", "loading", "procedures", "inference",
    "evaluation", "render", "reports", "api", "sklearn", "__init__",
]  # fmt: skip
ONLY_IMPORTERS = {
    "dask": "partitioned",
    "patsy": "formula",
    "statsmodels": "inference",
    "matplotlib": "render",
    "tabulate": "render",
}
PACKAGE = ROOT / "formulaic_select"


def imports():
    """The layer of each import statement, the name that it imports, and whether that is ours."""
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((parts[0], alias.name.split(".")[0], False) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level in (0, len(parts)):
                yield parts[0], (node.module or node.names[0].name).split(".")[0], node.level > 0


def test_imports_point_one_way():
    pairs = {(layer, name) for layer, name, ours in imports() if ours}
    assert ("procedures", "linalg") in pairs
    assert not [pair for pair in pairs if LAYERS.index(pair[1]) >= LAYERS.index(pair[0])]


def test_no_modules_import_each_other():
    imported = {}
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        imported[module] = {
            resolve_name("." * node.level + (node.module or alias.name), module.rpartition(".")[0])
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.ImportFrom) and node.level
            for alias in node.names
        }
    order = list(TopologicalSorter(imported).static_order())  # which raises on a circle
    assert order.index("formulaic_select.data.rows") < order.index("formulaic_select.loading")


def test_each_library_stays_in_its_folder():
    found = {(name, layer) for layer, name, _ in imports() if name in ONLY_IMPORTERS}
    assert found - {("patsy", "reports")} == set(ONLY_IMPORTERS.items())  # for a return type


def test_no_module_has_the_name_of_a_public_function():
    assert not {path.stem for path in PACKAGE.iterdir()} & set(fs.__all__)


def test_import_loads_no_optional_library():
    code = "import sys, formulaic_select; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "patsy" in loaded and not {"dask", "matplotlib", "sklearn"} & set(loaded)

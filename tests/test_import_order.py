import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ("cli", "analysis", "online", "solvers", "models", "instances")


def imported_layers(path):
    package = ".".join(("edgeopt", *path.parent.relative_to(ROOT).parts))
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("edgeopt."))


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    allowed = {*LAYERS[LAYERS.index(layer) :], "__version__"}
    for path in (ROOT / layer).rglob("*.py"):
        assert set(imported_layers(path)) <= allowed, path

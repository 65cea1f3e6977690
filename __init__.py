"""How far an online edge-placement algorithm is from the best possible, with proof."""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

from .solvers.kernel_cache import ensure_kernel_cache

ensure_kernel_cache()

# __init__.pyi lists the public names. Each is imported on first use, so that `import edgeopt` is quick.
_MODULE_OF = {
    alias.name: f".{statement.module}"
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return __all__

import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
LAYERS = ("analysis", "cli", "instances", "models", "online", "solvers")


def test_every_subpackage_ships():
    """A folder left off the list works in a checkout, and is missing from the wheel."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    assert set(listed) == {"edgeopt"} | {".".join(("edgeopt", *folder.parts)) for folder in folders}


def test_no_stray_module_ships():
    assert [path.name for path in ROOT.glob("*.py")] == ["__init__.py"]

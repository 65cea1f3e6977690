"""A pytest plug-in. The checkout is itself the package, and pytest would import it a second time."""

import pytest


def pytest_collect_directory(path, parent):
    return pytest.Dir.from_parent(parent, path=path)

"""The built-in policies by name."""

from ..plugins import Catalogue
from .paper import Paper

POLICIES = Catalogue("policy", {"paper": Paper}, methods=("place",))

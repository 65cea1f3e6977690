"""The built-in policies by name."""

from ..plugins import Catalogue
from .baselines import DelayOnly, GreedyDelayOnly, GreedyOperatingOnly, Myopic, OperatingOnly, Random
from .forecast import Forecast
from .olsa import Olsa
from .paper import Paper
from .references import BestFixed, Lookahead

POLICIES = Catalogue(
    "policy",
    {
        "forecast": Forecast,
        "paper": Paper,
        "myopic": Myopic,
        "olsa": Olsa,
        "delay-only": DelayOnly,
        "oc-only": OperatingOnly,
        "random": Random,
        "delay-only-greedy": GreedyDelayOnly,
        "oc-only-greedy": GreedyOperatingOnly,
        "lookahead": Lookahead,
        "best-fixed": BestFixed,
    },
    methods=("place",),
)

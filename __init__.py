"""How far an online edge-placement algorithm is from the best possible, with proof."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that `import edgeopt` loads no solver or compiler.
_PUBLIC = {
    "instances.costs": ["Costs"],
    "instances.errors": ["InputError"],
    "instances.files": ["load", "save"],
    "instances.generators": ["generate"],
    "instances.importers.london": ["import_london"],
    "instances.importers.network": ["import_csv"],
    "instances.instance": ["Instance"],
    "instances.judge": ["Bill", "judge"],
    "instances.schedule": ["Placement", "Schedule"],
    "instances.stream": ["Stream"],
    "instances.stream_files": ["load_stream", "save_stream"],
    "instances.stream_generator": ["generate_stream"],
    "instances.importers.streams": ["read_domains"],
    "instances.votes": ["Votes"],
    "online.learning.learn": ["learn"],
    "analysis.learning": ["compare_learners"],
    "solvers.optimum": ["Optimum"],
    "solvers.solve": ["solve"],
    "online.placement.check": ["check_policy"],
    "online.placement.one_slot": ["best_placement", "solve_slot"],
    "online.placement.primal_dual": ["primal_dual"],
    "online.placement.simulate": ["Controller", "Simulation", "simulate"],
    "online.placement.slot": ["Slot"],
    "analysis.run": ["Ranking", "run"],
    "solvers.problems": ["solve_model", "solve_problem"],
    "solvers.export": ["export_model"],
    "models.problems": ["build_model"],
    "analysis.compare.comparison": ["compare"],
    "instances.importers.timeseries": ["read_series"],
    "analysis.adaptation.study": ["run_adaptation"],
    "analysis.sweep.driver": ["sweep"],
    "analysis.reproduce.study": ["reproduce"],
    "analysis.ratios": ["ratio"],
    "analysis.theory.bounds": ["theorem_bounds"],
    "analysis.theory.falsify": ["falsify"],
    "analysis.theory.verify": ["verify"],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__

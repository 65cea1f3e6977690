"""`edgeopt export`: a model as an MPS or LP file."""

from .options import problems as choose
from .options.common import AsJson, InstanceFile, Output, Weights, apply_weights
from .output import print_json, status


def export(
    path: InstanceFile,
    output: Output,
    formulation: choose.Formulation = "tight",
    weights: Weights = None,
    problem: choose.ProblemNumber = None,
    slot: choose.Slot = None,
    hub: choose.Hub = None,
    stream: choose.StreamFile = None,
    ties: choose.Ties = "strict",
    as_json: AsJson = False,
) -> None:
    """Write an instance's model to an .mps or .lp file, with readable names."""
    from ..instances.files import load
    from ..models.problems import build_model
    from ..solvers.export import check_model_file, export_model

    check_model_file(output)
    instance = apply_weights(load(path), weights)
    inputs = choose.problem_inputs(instance, slot, hub, stream, ties)
    with status("Building and writing the model"):
        model = build_model(instance, formulation, problem=problem, **inputs)
        export_model(model, output)
    variables, constraints = model.nvariables(), model.nconstraints()
    if as_json:
        print_json({"file": str(output), "variables": variables, "constraints": constraints})
    else:
        print(f"{output}: {variables:,} variables, {constraints:,} constraints")

"""The options with which `verify` and `falsify` take a claim about a policy."""

from typing import Annotated

import typer

CLAIM_HELP = "A ratio: a number, theorem-1, -3, -4 or -6, forecast, or FILE.py:FUNCTION of the instance."

Additive = Annotated[float, typer.Option(help="The claim is cost <= ratio x optimum + this.")]
Seeds = Annotated[int, typer.Option(help="How many runs make the mean of a randomised policy.")]

"""Pyomo models of problems (1)-(8). They solve nothing."""

FORMULATIONS = ("tight", "compact", "literal")

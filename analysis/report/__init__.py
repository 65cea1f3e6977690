"""One self-contained HTML page, with its figures as PDF and its tables as CSV and LaTeX."""

from .parts import Chart, Report, Section, Table
from .writing import write_report

__all__ = ["Chart", "Report", "Section", "Table", "write_report"]

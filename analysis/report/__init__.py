"""One self-contained HTML page, with its figures as PDF and its tables as CSV and LaTeX."""

from .parts import Chart, Report, Section, Table
from .writing import prepare_folder, write_report

__all__ = ["Chart", "Report", "Section", "Table", "prepare_folder", "write_report"]

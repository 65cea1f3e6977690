"""Write a report's folder: report.html, figures/ and tables/."""

import base64
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...instances.storage import atomic_path, prepare_folder
from ..tables import as_text, number_columns, save_csv, save_latex
from .charts import WIDTHS, render
from .parts import Chart, Report, Section, Table

MAX_ROWS_SHOWN = 200  # the files hold every row
_LIBRARIES = ("edgeopt", "numpy", "scipy", "numba", "highspy", "ortools", "scikit-learn", "matplotlib")


def write_report(report: Report, folder: str | Path) -> Path:
    """Write every file atomically, the page last, and return the page's path."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    prepare_folder(folder)
    files = _Files(Path(folder))
    sections = [*report.sections, Section("Method", [*report.method, _versions()])]
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    html = templates.get_template("page.html").render(
        title=report.title,
        answer=files.save(report.answer),
        sections=[(section.title, files.save(section.parts)) for section in sections if section.parts],
    )
    page = Path(folder) / "report.html"
    with atomic_path(page) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace")
    return page


class _Files:
    """Saves the parts of a report, and gives the template what it shows of each."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.taken: set[str] = set()

    def save(self, parts: Iterable[str | Table | Chart]) -> list[dict[str, Any]]:
        return [
            {"kind": "text", "text": part}
            if isinstance(part, str)
            else {"title": part.title, "caption": part.caption}
            | (self._table(part) if isinstance(part, Table) else self._chart(part))
            for part in parts
        ]

    def _table(self, table: Table) -> dict[str, Any]:
        stem, frame = self._stem("tables", table.name), table.frame
        save_csv(frame, self.folder / f"{stem}.csv")
        save_latex(frame, self.folder / f"{stem}.tex", table.formats)
        shown = as_text(frame.head(MAX_ROWS_SHOWN), table.formats)
        return {
            "kind": "table",
            "headers": [str(column).replace("_", " ") for column in frame.columns],
            "numeric": number_columns(frame),
            "rows": shown,
            "hidden": len(frame) - len(shown),
            "prose": any(len(cell) > 45 and " " in cell for row in shown for cell in row),
            "links": {"CSV": f"{stem}.csv", "LaTeX": f"{stem}.tex"},
        }

    def _chart(self, chart: Chart) -> dict[str, Any]:
        stem = self._stem("figures", chart.name)
        svgs = {columns: render(chart, columns, self.folder / f"{stem}-{columns}.pdf") for columns in WIDTHS}
        links = {"PDF, one column": f"{stem}-1col.pdf", "PDF, two columns": f"{stem}-2col.pdf"}
        if chart.data is not None:
            links["CSV"] = f"{stem}.csv"
            save_csv(chart.data, self.folder / links["CSV"])
        images = {columns: base64.b64encode(svg).decode() for columns, svg in svgs.items()}
        return {"kind": "chart", "images": images, "links": links}

    def _stem(self, subfolder: str, name: str) -> str:
        """A name that is safe on every file system and in a link, and that no other part has."""
        safe = re.sub(r"[^a-z0-9]+", "-", name.lower())[:80].strip("-") or "unnamed"
        stem, copies = f"{subfolder}/{safe}", 1
        while stem in self.taken:
            copies += 1
            stem = f"{subfolder}/{safe}-{copies}"
        self.taken.add(stem)
        return stem


def _versions() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return f"Written with {libraries} and Python {platform.python_version()}, on {platform.platform()}."

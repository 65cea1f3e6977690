"""What a report is made of. Every string in it is plain text, never markup."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Plot = Callable[["Axes"], object]


@dataclass(frozen=True)
class Table:
    """Shown on the page, and saved as tables/NAME.csv (every digit) and tables/NAME.tex."""

    name: str
    title: str
    frame: "pd.DataFrame"
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)  # by column, such as {"saving": ".1%"}


@dataclass(frozen=True)
class Chart:
    """Shown on the page, and saved as figures/NAME-1col.pdf and figures/NAME-2col.pdf.

    Panels stand side by side across two columns and one above the other in one. Their legends become one.
    """

    name: str
    title: str
    panels: Sequence[Plot]
    caption: str = ""
    data: "pd.DataFrame | None" = None  # the numbers behind it, saved as figures/NAME.csv
    height: float = 2.3  # of a panel, in inches
    across: int = 2  # panels in a row, at two-column width


@dataclass(frozen=True)
class Section:
    """Paragraphs, tables and charts under one heading."""

    title: str
    parts: Sequence[str | Table | Chart]


@dataclass(frozen=True)
class Report:
    """The answer comes first, then the sections, then the method."""

    title: str
    answer: Sequence[str | Table | Chart]  # its first paragraph is the headline
    sections: Sequence[Section] = ()
    method: Sequence[str | Table | Chart] = ()

"""The figures of docs/reproduce.md. EDGEOPT_DATA must name the folder of real data for `full`.

python benchmarks/reproduce.py         the time of `reproduce --quick`
python benchmarks/reproduce.py full    the time of the whole, its tables, and docs/figures/ratios.png
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from tables import print_table

import edgeopt as eo
from edgeopt.analysis.report.charts import draw, small_type
from edgeopt.analysis.report.summaries import mean_ratios
from edgeopt.analysis.reproduce.charts import ratio_chart
from edgeopt.analysis.style import save_figure

FIGURE = Path(__file__).parents[1] / "docs" / "figures" / "ratios.png"


def print_frame(frame):
    print_table(frame.columns, frame.itertuples(index=False))


def publish(result):
    ratios = mean_ratios(result.tables["ratios"], ["setting", "policy"])
    ratios["cell"] = [
        "{:.3f} to {:.3f} ({:.2f}, {:.2f})".format(*row) for row in ratios.iloc[:, 2:6].to_numpy()
    ]
    wide = ratios.pivot(index="policy", columns="setting", values="cell")
    print_frame(wide.loc[ratios["policy"].unique(), ratios["setting"].unique()].reset_index())
    elsewhere = ["11", "12", "13", "14"]  # times depend on the machine, and docs/learning.md has the mistakes
    print_frame(result.claims[1][~result.claims[1]["figure"].isin(elsewhere)])
    print_frame(result.tally())
    with small_type():
        save_figure(draw(ratio_chart(result.tables), "2col"), FIGURE)


if __name__ == "__main__":
    full, start = sys.argv[1:] == ["full"], time.perf_counter()
    if full and "EDGEOPT_DATA" not in os.environ:
        sys.exit("Set EDGEOPT_DATA to the folder of real data")
    result = eo.reproduce(os.environ["EDGEOPT_DATA"] if full else None, quick=not full)
    computed = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        result.save(folder)
    end = time.perf_counter()
    command = "reproduce --data DATA" if full else "reproduce --quick"
    print("| Command | Experiments | Report | In all |\n|---|---|---|---|")
    print(f"| `{command}` | {computed - start:.0f} s | {end - computed:.0f} s | {end - start:.0f} s |\n")
    if full:
        publish(result)

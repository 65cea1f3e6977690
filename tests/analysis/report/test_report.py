import base64
import math
import os
import re
import shutil
import subprocess
import warnings
from dataclasses import replace
from functools import partial
from html import unescape
from xml.etree import ElementTree

import pandas as pd
import pytest

import edgeopt as eo
from edgeopt import InputError
from edgeopt.analysis.compare.comparison import SolverComparison
from edgeopt.analysis.compare.trial import Limits, Method, Trial
from edgeopt.analysis.report import Chart, Report, Section, Table, write_report
from edgeopt.analysis.report.charts import draw, render
from edgeopt.analysis.report.of_compare import compare_report
from edgeopt.analysis.report.placements import placement_charts
from edgeopt.analysis.report.summaries import paired_savings, plot_means, plot_ratios, savings_table
from edgeopt.analysis.style import look
from edgeopt.online.placement.catalogue import POLICIES
from edgeopt.solvers.optimum import Progress

NAMES = ["<b>x</b>", "=1+1", "a_b%", "_hidden", r"$\frac{$", "[1]&", "策略"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rows = [
        (seed, name, size, cost := 1 + place + size * seed, cost / 1.1, cost)
        for place, name in enumerate(NAMES)
        for seed in (1, 2, 3)
        for size in (1, 2)
    ]
    runs = pd.DataFrame(rows, columns=["instance", "policy", "size", "cost", "ratio_low", "ratio_high"])
    panels = [partial(plot_means, runs, x="size", y="cost"), partial(plot_ratios, runs)]
    parts = [Chart("../Costs", NAMES[0], panels, NAMES[0], runs), Table("runs", "All", runs)]
    answer = [f"{NAMES[0]} is cheapest.", savings_table(runs, "paper"), savings_table(runs, NAMES[0])]
    report = Report(NAMES[0], answer, [Section(NAMES[0], parts)], ["By hand."])
    return write_report(report, tmp_path_factory.mktemp("report")).parent


def test_every_link_is_a_file_in_the_folder_and_nothing_else_is_written(folder):
    links = set(re.findall(r'href="((?!data:|#)[^"]+)"', (folder / "report.html").read_text()))
    assert links | {"report.html"} == {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert {"figures/costs-1col.pdf", "tables/savings.tex", "tables/savings-2.tex"} <= links


def test_the_answer_comes_before_the_figures_and_the_method_last(folder):
    page = (folder / "report.html").read_text()
    assert page.index("is cheapest") < page.index("<img") < page.index("By hand.")


def test_names_stay_text_on_the_page_and_in_its_figures(folder):
    page = (folder / "report.html").read_text()
    assert "<b>" not in page
    assert set(NAMES) <= set(map(unescape, re.findall(r"<td[^>]*>([^<]*)", page)))
    images = re.findall(r"base64,([^\"]+)", page)
    assert len(images) == 2
    for image in images:
        texts = [text.strip("\u200b") for text in ElementTree.fromstring(base64.b64decode(image)).itertext()]
        assert [texts.count(name) for name in NAMES] == [2] * len(NAMES)  # the legend, and an axis


def test_names_stay_text_in_csv_and_latex(folder):
    assert "'=1+1" in set(pd.read_csv(folder / "tables/runs.csv")["policy"])
    latex = (folder / "tables/runs.tex").read_text()
    for escaped in (r"\textless{}b\textgreater{}x", r"a\_b\%", r"\$\textbackslash{}frac\{\$", r"{[}1]\&"):
        assert escaped in latex


@pytest.mark.parametrize(("columns", "inches"), [("1col", 3.5), ("2col", 7.16)])
def test_a_pdf_has_the_width_of_its_columns_and_no_type_3_font(folder, columns, inches):
    pdf = (folder / f"figures/costs-{columns}.pdf").read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(72 * inches)
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_a_file_in_place_of_the_folder_is_refused_and_kept(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="this is a file"):
        write_report(Report("", []), tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_long_and_unprintable_names_leave_room_for_the_plot(tmp_path):
    names = [f"{'folder/' * 20}\x01mine.py:Mine:patience={patience}" for patience in (1, 2)]
    runs = pd.DataFrame({"policy": names, "ratio_low": 1.1, "ratio_high": 1.2})
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # matplotlib warns when the axes are squeezed to nothing
        svg = render(Chart("", "", [partial(plot_ratios, runs)]), "1col", tmp_path / "chart.pdf")
    shown = [text for text in ElementTree.fromstring(svg).itertext() if "patience" in text]
    assert [text[-1] for text in shown] == ["1", "2"]


@pytest.mark.parametrize("scale", ["log", "symlog", "logit"])
def test_numbers_set_as_mathematics_are_never_shortened(scale):
    narrow = draw(
        Chart("", "", [lambda axes: axes.set(yscale=scale, yticks=[0.001, 0.1])] * 4, across=4), "2col"
    )
    assert not any("…" in label.get_text() for label in narrow.axes[0].get_yticklabels())


def test_built_in_methods_look_different_and_a_variant_keeps_its_methods_colour():
    assert len({tuple(look(name).values()) for name in POLICIES.builtins}) == len(POLICIES.builtins)
    for method in ("paper", "C:/mine.py:Mine"):
        assert look(f"{method}:rho1=1,rho2=3")["color"] == look(method)["color"]


def test_the_timeline_counts_the_classifiers_on_each_edge_and_marks_the_hub():
    schedule = eo.Schedule([[2, 2, 0], [2, 2, 0], [2, 2, 2]], [0, 0, 1])
    [timeline] = placement_charts(eo.generate("tiny"), {"mine": schedule})
    axes = draw(timeline, "1col").axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["edge 2", "edge 0", "edge 1"]
    assert axes.images[0].get_array().tolist() == [[2, 2, 3], [1, 1, 0], [0, 0, 0]]
    assert [line.tolist() for line in axes.collections[0].get_segments()] == [
        [[0, 1], [2, 1]],
        [[2, 2], [3, 2]],
    ]


@pytest.mark.usefixtures("charts_drawn_only")
@pytest.mark.parametrize(
    ("sign", "says"), [(1, "its ratio to the optimum lies in"), (-1, "needs a positive")]
)
def test_run_reports_a_ratio_only_where_there_is_one(sign, says, cli, tmp_path):
    tiny = eo.generate("tiny")
    labels = {"edge_names": NAMES[:3], "coordinates": [[51, 0], [51, 0.1], [51.1, 0]]}
    eo.save(replace(tiny, classifier_cost=sign * 100 * tiny.classifier_cost, **labels), tmp_path / "a.npz")
    assert (
        cli("run", tmp_path / "a.npz", "--policy", "paper", "--policy", "random", "--out", tmp_path).code == 0
    )
    page = (tmp_path / "report.html").read_text()
    assert says in page
    assert "Placements on the map" in page


@pytest.mark.usefixtures("charts_drawn_only")
@pytest.mark.parametrize(("second", "says"), [(5, "highs tight ranks first"), (6, "The solvers disagree")])
def test_a_comparison_names_its_winner_unless_the_solvers_disagree(second, says, tmp_path):
    trials = tuple(
        Trial(NAMES[0], Method(solver, "tight"), "solved", seconds, 0, 1, (Progress(seconds, cost, cost),))
        for solver, seconds, cost in (("scip", 4, 5), ("highs", 1, second))
    )
    report = compare_report(SolverComparison(trials, Limits(10, 1e-6, 1)))
    assert report.answer[0].startswith(says)
    write_report(report, tmp_path)
    assert pd.read_csv(tmp_path / "tables/savings.csv")["saving"].tolist() == [0.75]


def savings(*rows):
    return paired_savings(pd.DataFrame(rows, columns=["instance", "policy", "cost"]), "new").iloc[0].tolist()


def test_savings_pair_by_instance_whatever_the_order_and_skip_an_instance_without_a_partner():
    rows = [(1, "new", 9), (2, "new", 800), (3, "new", 70), (3, "old", 100), (1, "old", 10), (2, "old", 1000)]
    margin = 4.303 * 0.1 / math.sqrt(3)  # savings of 10%, 20% and 30%
    expected = ["old", 0.2, 0.2 - margin, 0.2 + margin, 3, 3]
    assert savings(*rows, (4, "new", 1)) == pytest.approx(expected, abs=1e-4)


def test_repeats_on_one_instance_are_one_pair_and_give_no_interval():
    expected = ["old", 0.5, math.nan, math.nan, 1, 1]
    assert savings((1, "new", 5), (1, "old", 8), (1, "old", 12)) == pytest.approx(expected, nan_ok=True)


def test_a_lower_negative_cost_is_a_saving_and_a_baseline_of_zero_is_no_pair():
    found = savings((1, "new", -15), (1, "old", -10), (2, "new", 1), (2, "old", 0))
    assert (found[1], found[-1]) == (0.5, 1)


# A frame has exactly the width that it is given, which a headless window under 500 pixels has not.
HARNESS = """<iframe src="report.html" width="375"></iframe><iframe src="report.html" width="1280"></iframe>
<script>onload = () => document.title = [...document.querySelectorAll("iframe")].map(frame => {
  const page = frame.contentDocument, root = page.documentElement, image = page.images[0];
  return `${root.scrollWidth - root.clientWidth} over, ${image.naturalWidth} wide`;
}).join("; ")</script>"""
OFFLINE = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --allow-file-access-from-files --enable-logging=stderr"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_alone_loads_without_errors_and_fits_a_phone_and_a_laptop(folder, tmp_path):
    shutil.copy(folder / "report.html", tmp_path)
    (tmp_path / "frames.html").write_text(HARNESS)
    flags = [*OFFLINE.split(), "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'new'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = ["chromium", *flags, "--dump-dom", (tmp_path / "frames.html").as_uri()]
    browser = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    assert "<title>0 over, 336 wide; 0 over, 687 wide</title>" in browser.stdout  # 96 pixels an inch
    assert ":CONSOLE" not in browser.stderr

import math
import re
from functools import partial

import pandas as pd
import pytest

import edgeopt as eo
from edgeopt.analysis.adaptation.synthetic import Setup
from edgeopt.analysis.claims import verdict
from edgeopt.analysis.intervals import Estimate
from edgeopt.analysis.reproduce import study
from edgeopt.analysis.reproduce.claims import claims_table
from edgeopt.analysis.reproduce.placement import BASELINES, occupation, switches
from edgeopt.analysis.reproduce.plan import Plan
from edgeopt.analysis.reproduce.sources import Sources

TINY = Plan(seeds=2, slots=4, weights=(1, 10), rhos=(1, 10), shares=(0.1, 0.8), orders=2, work_limit=0.05)


def small_day(sources, setting, seed, slots):
    return eo.generate("city", seed, setting=setting, slots=slots, edges=5, classifiers=2)


@pytest.fixture(scope="module")
def result():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(study, "QUICK", TINY)
        patch.setattr(study, "run_adaptation", partial(study.run_adaptation, setup=Setup(range(1))))
        patch.setattr(Sources, "day", small_day)
        patch.setattr(Sources, "streams", lambda *_: {"short": partial(eo.generate_stream, 200, 3)})
        return eo.reproduce(quick=True)


@pytest.mark.usefixtures("charts_drawn_only")
def test_the_command_draws_every_figure_of_both_papers(result, cli, monkeypatch, tmp_path):
    monkeypatch.setattr(study, "reproduce", lambda *_, **__: result)
    document = cli("reproduce", "--quick", "--out", tmp_path, "--json").json
    page = (tmp_path / "report.html").read_text()
    for paper, numbers in ((1, range(4, 16)), (2, (2, 3, *range(7, 15)))):
        assert sorted(map(int, re.findall(rf"paper{paper}-figure-(\d+)-1col", page))) == list(numbers)
        saved = pd.read_csv(tmp_path / f"tables/claims-paper{paper}.csv")
        assert len(saved) == sum(claim["paper"] == paper for claim in document["claims"])
    claimed = {claim["figure"] for claim in document["claims"] if claim["paper"] == 1}
    assert claimed >= set(map(str, range(4, 16)))
    assert "On the synthetic city" in page


def test_each_weighted_cost_is_that_of_a_fresh_run(result):
    """Policies that no weight can sway are run once and priced again, which must change nothing."""
    for row in result.tables["weights"].query("seed == 1 and weight == 10").itertuples():
        instance = small_day(None, row.setting, 1, TINY.slots).weighted(**{row.part: 10})
        assert row.cost == pytest.approx(eo.simulate(instance, row.policy, seed=1).cost)
        assert row.cost == pytest.approx(row.operating + row.delay + row.startup + 9 * getattr(row, row.part))


def test_ratios_are_at_least_one_and_within_the_proved_bounds(result):
    bounds = result.tables["bounds"]
    assert (bounds["ratio_low"] >= 1 - 1e-9).all()
    assert bounds.query("form in ('corrected', 'guard')").eval("ratio_low <= bound").tolist() == [True] * 8


def test_verdicts_follow_the_costs(result):
    costs = {"paper": 50} | dict(zip(BASELINES, (100, 100, 40, 50), strict=True))
    rows = [("homogeneous", seed, name, cost * seed) for name, cost in costs.items() for seed in (1, 2, 3)]
    ratios = pd.DataFrame(rows, columns=["setting", "seed", "policy", "cost"])
    claims = claims_table({**result.tables, "ratios": ratios}).query("figure == '4'")
    assert claims["verdict"].tolist() == ["reproduces", "smaller", "contradicted", "not seen"]
    assert claims["measured"].iloc[2] == "saves -25.0% [-25.0%, -25.0%]"


@pytest.mark.parametrize(
    ("estimates", "claimed", "expected"),
    [
        ([(2, 1, 3), (2, -1, 5)], 0, "not seen"),
        ([(2, -1, 5), (-2, -3, -1)], 0, "contradicted"),
        ([(2, 0.1, 3.9)], 3, "smaller"),  # though the interval holds the claimed figure
        ([(2, math.nan, math.nan)], 0, "untested"),
    ],
)
def test_a_claim_is_as_good_as_its_weakest_case(estimates, claimed, expected):
    assert verdict([Estimate(*estimate) for estimate in estimates], claimed) == expected


def test_switches_and_occupied_edges_by_hand():
    schedule = eo.Schedule([[0, 0, 1], [0, 0, 1], [0, 2, 2]], [1, 2, 2])
    assert pd.DataFrame(switches(schedule)).to_dict("list") == {"hub": [0, 1, 0], "classifiers": [0, 0, 1]}
    one_group = eo.generate("tiny", setting="heterogeneous", classifiers=1)
    for instance, expected in (
        (eo.generate("tiny"), [[2, 2, 2], [1, 1, 1]]),
        (one_group, [[1, 1, 1], [2, 2, 1]]),
    ):
        assert [edges.tolist() for edges in occupation(instance, schedule).values()] == expected


def test_a_short_day_is_the_start_of_the_whole_one():
    assert (Sources().day("homogeneous", 3, 5).arrivals == eo.generate("city", 3).arrivals[:5]).all()


def test_a_folder_supplies_what_it_holds_and_a_named_path_wins(tmp_path):
    for name in ("wine", "london", "mine"):
        (tmp_path / name).mkdir()
    found = Sources.within(tmp_path, london=tmp_path / "mine", elec=None)
    assert found == Sources(london=tmp_path / "mine", wine=tmp_path / "wine")


def test_every_real_data_set_is_found(data):
    assert all(vars(Sources.within(data)).values())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--data .", "found no data"),
        ("--wine missing.csv", "missing.csv: no such file"),
        ("--wine notes.csv", "notes.csv"),
        ("--prices notes.csv", "without london"),
        ("--protocol paper", "needs 20 Newsgroups"),
        ("--paper 3", "the papers are 1 and 2"),
        ("--seeds 1", "from 2 to 100"),
        ("--out notes.csv", "this is a file"),
    ],
)
def test_bad_input_is_named_before_any_experiment_runs(arguments, cause, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(study, "run_adaptation", None)
    (tmp_path / "notes.csv").write_text("a,b\n1,2\n")
    outcome = cli("reproduce", *arguments.split())
    assert outcome.code == 2
    assert cause in outcome.err

import pandas as pd
import pytest

from edgeopt.analysis.adaptation.claims import claims_table
from edgeopt.analysis.adaptation.figures import figures, plot_offloading
from edgeopt.analysis.adaptation.study import run_adaptation
from edgeopt.analysis.adaptation.synthetic import Setup
from edgeopt.analysis.style import new_figure


@pytest.fixture(scope="module")
def study():
    return run_adaptation(quick=True, setup=Setup(seeds=[7, 8]))


def test_the_policies_rank_in_every_seed_and_at_every_share(study):
    table = study.tables["offloading"].query("beta > 0")
    accuracy = table.pivot(index=["seed", "beta"], columns="offloading", values="accuracy")
    assert accuracy.eval("`maxacc-oracle` >= maxacc > random >= none").all()


def test_the_controller_halves_the_shortfall_of_the_best_fixed_setting_under_each_drift(study):
    shortfall = study.tables["controllers"].pivot_table("shortfall", "data", "controller")
    assert sorted(shortfall.index) == ["changing", "fast", "slow"]
    assert shortfall.eval("0 < adaptive < `best-fixed` / 2").all()


def test_every_figure_is_drawn_with_its_intervals(study):
    drawn = dict(figures(study.tables))
    assert list(drawn) == [*(f"figure-{number:02}" for number in (2, 3, *range(7, 15))), "controllers"]
    assert all(axes.collections for figure in drawn.values() for axes in figure.axes)
    assert set(study.to_frame()["figure"]) >= {"2", "3", "7", "8, 9", "10", "11", "12", "13", "14"}


def test_a_band_is_students_interval():
    table = pd.DataFrame({"offloading": "none", "beta": [0, 0, 1, 1], "accuracy": [0, 2, 0, 2]})
    plot_offloading(axes := new_figure().subplots(), table)
    assert axes.collections[0].get_paths()[0].vertices[:, 1].max() == pytest.approx(1 + 12.706, abs=1e-3)


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [
        ([0.1, 0.11, 0.12], "reproduces"),
        ([-0.1, -0.11, -0.12], "contradicted"),
        ([-0.1, 0.1, 0.2], "not seen"),
        ([0.1], "untested"),
    ],
)
def test_a_verdict_follows_the_measurements(gains, verdict):
    rows = [
        (seed, name, 0.02, 0.5 + gain * (name == "maxacc"))
        for seed, gain in enumerate(gains)
        for name in ("none", "random", "maxacc", "maxacc-oracle")
    ]
    claims = claims_table(
        {"offloading": pd.DataFrame(rows, columns=["seed", "offloading", "beta", "accuracy"])}
    )
    assert claims.iloc[0][["claim", "case", "verdict"]].tolist() == [
        "MaxAcc beats random",
        "label-free",
        verdict,
    ]

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def recording(tmp_path):
    features = np.random.default_rng(0).normal(size=(240, 2))
    table = pd.DataFrame(features, columns=["a", "b"]).assign(label=features[:, 0] > 0.5)
    table.to_csv(tmp_path / "$ward^$.csv", index=False)
    return tmp_path / "$ward^$.csv"


def test_it_needs_no_file(cli):
    result = cli("adapt", "--seeds", 1, "--json").json
    accuracy = [
        result["offloading"][name]["accuracy"] for name in ("none", "random", "maxacc", "maxacc-oracle")
    ]
    reward = [result["controllers"][name]["reward"] for name in ("best-fixed", "adaptive", "offline")]
    assert accuracy == sorted(accuracy)
    assert reward == sorted(reward)


def test_a_recording_gives_figures_and_tables(cli, recording, tmp_path):
    outcome = cli("adapt", recording, "--radius", 15, "--out", tmp_path / "out", "--quick")
    assert outcome.code == 0, outcome.err
    assert "MaxAcc beats random" in outcome.out
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written >= {"claims.csv", "windows.csv", "figure-03.pdf", "figure-14.png"}


def test_a_recording_is_divided_into_clusters(cli, recording):
    result = cli("adapt", recording, "--domains", 2, "--static", "--offload-price", 2, "--json").json
    # 120 samples of 2 features, against twice a centre, a scale, a size, a mean and a covariance.
    assert [row["up"] for row in result["training"].values()] == [240, 2 * (2 + 2 + 1 + 2 + 3)]
    assert all(row["accuracy"] > 0.85 for row in result["training"].values())
    assert [row["beta"] for row in result["static"]] == [0] * 4  # no sample is worth twice a right answer


def test_offloading_everything_is_always_right(cli, recording):
    result = cli("adapt", recording, "--beta", 1, "--json").json["offloading"]
    assert result["random"]["recall"] == result["maxacc"]["accuracy"] == 1 > result["none"]["accuracy"]


@pytest.mark.parametrize(
    ("with_file", "arguments", "message"),
    [
        (False, ["--beta", 2], "beta must be"),
        (False, ["--shape", "cube"], "unknown shape"),
        (False, ["--seeds", 0], "--seeds must be"),
        (False, ["--update-price", -1], "update price must be"),
        (False, ["--radius", 5], "--radius applies only with a file"),
        (True, ["--shape", "disc"], "--shape applies only without a file"),
        (True, ["--train-on", "statistics"], "applies only to --static"),
        (False, ["--train-on", "hope"], "unknown source"),
        (True, ["--radius", 500], "too short"),
        (True, ["--radius", 1e-8], "too small"),
        (True, ["--metric", "f1"], "unknown metric"),
    ],
)
def test_bad_input_gets_one_message(cli, recording, with_file, arguments, message):
    outcome = cli("adapt", *[recording] * with_file, *arguments)
    assert outcome.code == 2
    assert message in outcome.err

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edgeopt as eo
from edgeopt.cli.generate import PRESET_NAMES
from edgeopt.instances.generators import PRESETS
from edgeopt.instances.scenario import spread
from edgeopt.instances.settings import parse_settings
from edgeopt.instances.streams.files import load_stream
from support.tiny import seeds


def test_the_city_has_the_papers_size_ranges_and_rush_hours():
    city = eo.generate("city", seed=1)
    assert (city.n_slots, city.n_classifiers, city.n_edges, city.n_samples) == (96, 19, 25, 8843)
    for values, low, high in [(city.capacity, 2, 8), (city.hub_cost, 2, 8), (city.hub_startup, 5, 15)]:
        assert low <= values.min() < values.max() <= high
    hourly = dict(enumerate(city.arrivals.reshape(24, -1).sum(axis=1), 5))
    assert min(hourly[8], hourly[17]) > 1.5 * hourly[13] > 3 * hourly[24]


def test_a_seed_fixes_the_instance():
    first, again, other = (eo.generate("tiny", seed).classifier_cost for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_each_preset_changes_what_its_name_says():
    made = {name: eo.generate(name) for name in PRESETS}
    city = made["city"]

    def jumps(values):
        return np.abs(np.diff(values, axis=0)).mean()

    assert made["city-hetero"].n_classifiers == 57
    assert np.allclose(made["dear-delay"].delay, 10 * city.delay)
    assert np.allclose(made["cheap-delay"].delay, city.delay / 5)
    assert np.allclose(made["dear-startup"].hub_startup, 10 * city.hub_startup)
    assert jumps(made["noisy-prices"].hub_cost) > 3 * jumps(city.hub_cost)
    assert jumps(made["noisy-prices"].capacity) == 0 < jumps(city.capacity) < 0.06
    assert jumps(made["noisy-capacity"].capacity) > 2
    assert np.ptp(made["identical-classifiers"].classifier_cost, axis=1).max() == 0


def test_tight_networks_are_feasible_for_every_seed():
    for seed in seeds(20):
        capacity = eo.generate("noisy-capacity", seed, edges=3, slots=5).capacity
        assert capacity.sum(axis=1).min() >= 20
        assert capacity.max() <= 8


@given(st.integers(0, 10**12), st.lists(st.integers(0, 10**6), min_size=1).filter(any))
def test_spreading_keeps_the_total_and_the_proportions(samples, demand):
    counts = spread(samples, np.array(demand, float))
    assert counts.sum() == samples
    assert np.abs(counts - samples * (np.array(demand) / sum(demand))).max() <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "town"}, "unknown preset 'town'; the choices are: city"),
        ({"edgs": 3}, "unknown option 'edgs'"),
        ({"edges": 2}, "cannot host 19 classifiers"),
        ({"edges": 10**9}, "too many"),
        ({"slots": 2.5}, "slots must be a whole number"),
        ({"seed": -1}, "seed must be"),
        ({"delay_weight": float("nan")}, "delay_weight must be a finite number"),
        ({"noisy_prices": "perhaps"}, "true or false"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(eo.InputError, match=message):
        eo.generate(**options)


def test_settings_become_numbers_flags_and_text():
    typed = ["a=1", " max-capacity = 2.5", "c=True", "d=Mean"]
    assert parse_settings(typed) == {"a": 1, "max_capacity": 2.5, "c": True, "d": "Mean"}
    with pytest.raises(eo.InputError, match="name=value"):
        parse_settings(["a"])


def test_the_help_lists_every_preset():
    assert PRESET_NAMES.split(", ") == list(PRESETS)


def test_the_command_writes_a_matching_pair(cli, tmp_path):
    day, stream = tmp_path / "new" / "day.json", tmp_path / "stream.npz"
    options = ["--setting", "heterogeneous", "--classifiers", 2, "--set", "samples=30", "--json"]
    shown = cli("generate", "tiny", "-o", day, "--stream", stream, *options).json
    assert (shown["classifiers"], shown["samples"]) == (6, 30)
    assert "synthetic" in shown["origin"]
    load_stream(stream).check_matches(eo.load(day))


@pytest.mark.parametrize(
    "arguments", [["--stream", "a.npz"], ["--stream", "s.txt"], ["--edges", 3, "--set", "edges=4"]]
)
def test_a_refused_command_writes_nothing(cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    assert cli("generate", "tiny", "-o", "a.npz", *arguments).code == 2
    assert not list(tmp_path.iterdir())

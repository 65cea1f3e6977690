"""`solve` and `export` as users type them, and the example that changes a model."""

import runpy
from pathlib import Path

import pytest

import edgeopt as eo
from edgeopt.instances.streams.generator import stream_for
from support.brute_force import brute_force
from support.tiny import tiny_instance


@pytest.fixture
def facilities(tmp_path, cli):
    """Opening the first of two facilities is best, at 10 + 1 + 2. Edge 2 is the extra one."""
    (tmp_path / "two.txt").write_text("2 2  0 10  0 10  1 1 5  1 2 4")
    assert cli("import", "orlib", tmp_path / "two.txt", "-o", tmp_path / "two.npz").code == 0
    return tmp_path / "two.npz"


@pytest.mark.parametrize(
    "options",
    [
        "--solver scip --formulation compact",
        "--problem 2 --hub 2",
        "--problem 3 --hub 2 --slot 0 --solver cpsat --formulation literal",
        "--problem 4 --hub 2 --slot 0 --solver glop",
    ],
)
def test_each_kind_of_problem(options, facilities, cli):
    result = cli("solve", facilities, *options.split(), "--json").json
    assert (result["status"], result["lower"], result["upper"]) == ("optimal", *[pytest.approx(13)] * 2)
    assert result["schedule"] is None if "glop" in options else result["schedule"]["classifiers"] == [[0, 0]]


def test_no_time_gives_nulls(facilities, cli):
    result = cli("solve", facilities, "--solver", "highs", "--time-limit", 0, "--json").json
    assert [result[key] for key in ("status", "lower", "upper", "schedule")] == ["unknown", None, None, None]


@pytest.mark.parametrize("seed", [4, 5])
@pytest.mark.parametrize("formulation", ["literal", "tight"])
def test_a_stream_adds_its_weighted_mistakes(seed, formulation, cli, tmp_path):
    instance = tiny_instance(seed, slots=2)
    stream = stream_for(instance, 0)
    eo.save(instance, tmp_path / "a.npz")
    eo.save_stream(stream, tmp_path / "s.npz")
    votes = eo.learn(stream, "paper").votes
    mistakes = sum((row * label).max() <= 0 for row, label in zip(votes.votes, votes.labels, strict=True))
    options = ["--solver", "highs", "--formulation", formulation, "--weight", "mistakes=3", "--json"]
    result = cli("solve", tmp_path / "a.npz", "--stream", tmp_path / "s.npz", *options).json
    assert result["mistakes"] == mistakes
    assert result["total"] == pytest.approx([brute_force(instance) + 3 * mistakes] * 2)


@pytest.mark.parametrize("name", ["model.lp", "MODEL.MPS"])
def test_export_prints_only_its_document(name, facilities, cli, tmp_path, caplog):
    result = cli("export", facilities, "-o", tmp_path / name, "--formulation", "literal", "--json").json
    assert result["variables"] == 2 * 6 + 2 * 3 + 9 + 3  # x and y with their start-ups, v, u
    assert "c1f(0_2)" in (tmp_path / name).read_text()
    assert not caplog.records


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve --problem 2 --hub two", "--hub takes edge numbers"),
        ("solve --problem 4 --hub 2 --slot 0 --solver scip", "highs, glop"),
        ("solve --problem 6 --hub 2", "has no problem 6: use 2"),
        ("export -o model.txt", "model.txt: unknown file type"),
    ],
)
def test_bad_input_gets_one_message(arguments, message, facilities, cli):
    outcome = cli(*arguments.split(), facilities)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_the_example_meets_its_constraints(monkeypatch):
    monkeypatch.setattr("sys.argv", ["add_constraint.py"])
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "add_constraint.py"))
    free, constrained = example["free"], example["constrained"]
    placed = constrained.schedule.classifiers
    assert (placed[:, 0] != placed[:, 1]).all()
    assert example["down"] not in (*placed[3], constrained.schedule.hub[3])
    assert constrained.status == "optimal"
    assert constrained.lower > free.upper

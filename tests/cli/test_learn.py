import pytest

from edgeopt.instances.streams.files import load_stream
from edgeopt.online.learning.learn import learn


@pytest.fixture
def samples(tmp_path):
    rows = [f"{x},{x % 3},{'up' if x > 0 else 'down'},{place}" for x in range(-5, 5) for place in "ab"]
    (tmp_path / "own.csv").write_text("\n".join(["x,z,label,place", *rows]))
    return ("--data", tmp_path / "own.csv", "--domain", "place", "--target", "a")


def test_without_data_it_learns_the_synthetic_stream(cli):
    document = cli("learn", "--orders", 2, "--json").json
    assert document["stream"].startswith("synthetic")
    rates = {name: result["mistake_rate"] for name, result in document["learners"].items()}
    assert 0 < rates["stacked"] < rates["paper"] < 0.5
    assert [name for name, result in document["learners"].items() if result["reconstruction"]] == ["omtl-mc"]


def test_the_saved_stream_is_the_one_that_was_learnt(cli, samples, tmp_path):
    saved, options = tmp_path / "s.npz", ("--learner", "paper", "--in-order", "--json")
    first = cli("learn", *samples, "--save-stream", saved, *options).json["learners"]["paper"]
    again = cli("learn", "--stream", saved, *options).json["learners"]["paper"]
    assert first["mistake_rate"] == again["mistake_rate"] == learn(load_stream(saved)).mistakes / 10
    assert first["interval"] == [None, None]


def test_standardising_lets_pa_learn_a_threshold(cli, tmp_path):
    (tmp_path / "raw.csv").write_text("pulse,label\n" + "60,calm\n110,stress\n" * 50)
    command = ("learn", "--data", tmp_path / "raw.csv", "--learner", "pa", "--json")
    raw, scaled = (cli(*command, *extra).json["learners"]["pa"] for extra in ((), ["--standardise"]))
    assert scaled["mistake_rate"] < 0.05 < 0.4 < raw["mistake_rate"]


def test_tables_and_figures(cli, samples, tmp_path):
    out = tmp_path / "out"
    assert "95% interval" in cli("learn", *samples, "--out", out).out
    document = cli(
        "learn", *samples, "--share", 1, "--share", 0.5, "--orders", 2, "--out", out, "--json"
    ).json
    assert [entry["share"] for entry in document["shares"]] == [0.5, 1]
    expected = {f"{name}.{kind}" for name in ("curves", "shares") for kind in ("csv", "png", "pdf")}
    assert {path.name for path in out.iterdir()} == expected | {"learners.csv"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--wine a --data b", "--wine and --data cannot be combined"),
        ("--vocabulary a", "--vocabulary needs --newsgroups"),
        ("--orders 0", "orders must be"),
        ("--share 2", "share must be"),
        ("--share 0.5 --setting homogeneous", "only to the heterogeneous"),
        ("--learner nobody", "unknown learner"),
        ("--set ties=loose", "unknown rule for ties"),
        ("--newsgroups missing.tar.gz", "missing.tar.gz: No such file"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, message):
    outcome = cli("learn", *arguments.split())
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_learner_that_prints_leaves_the_json_whole(cli, samples, tmp_path):
    (tmp_path / "chatty.py").write_text(
        "class Chatty:\n"
        "    def predict(self, *_): print('thinking'); return 1\n"
        "    def update(self, *_): pass\n"
    )
    outcome = cli("learn", *samples, "--learner", tmp_path / "chatty.py:Chatty", "--in-order", "--json")
    assert [result["mistake_rate"] for result in outcome.json["learners"].values()] == [0.6]
    assert "thinking" in outcome.err

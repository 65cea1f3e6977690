from pathlib import Path

import pytest

import edgeopt as eo

GOOD = 'instances = ["tiny"]\npolicies = ["paper"]\n'
TINY = 'instances = ["tiny"]\n'
PAPER = 'policies = ["paper"]\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TINY + 'polices = ["paper"]', "did you mean 'policies'"),
        (TINY + 'policies = ["papr"]', "policies: unknown policy 'papr'"),
        (TINY + 'policies = ["paper", "paper"]', "listed twice"),
        (TINY + "policies = [paper]", "line 2"),
        (TINY + "policies = [3]", "one text"),
        (TINY + "policies = [{rho1 = 3}]", "needs a name"),
        (TINY + 'policies = [{name = "paper", rho = [1, 2]}]', "unknown parameter 'rho'"),
        (TINY + 'policies = [{name = "paper", rho1 = [1, -2]}]', "rho1 must be"),
        (TINY + 'policies = [{name = "paper", rho1 = []}]', "empty list"),
        (TINY + 'policies = [{name = "paper:rho1=1", rho1 = 2}]', "given twice"),
        (TINY + 'policies = ["nowhere.py:Mine"]', "nowhere.py: No such file"),
        (TINY + 'policies = ["scatter.py:Scater"]', "the choices are: Scatter"),
        (TINY + 'policies = ["broken.py:Mine"]', "SyntaxError"),
        (TINY + '[[policies]]\nname = "paper"\nseeds = 3', "move it above"),
        (TINY, "at least one policy"),
        (PAPER, "instances: name at least one"),
        (PAPER + 'instances = ["cty"]', "unknown preset 'cty'"),
        (PAPER + 'instances = ["day.npz"]', "day.npz: No such file"),
        (PAPER + 'instances = ["days/*.npz"]', "matches days/*.npz"),
        (PAPER + 'instances = [{name = "tiny", edge = 4}]', "unknown option 'edge'"),
        (PAPER + 'instances = [{name = "tiny", classifiers = [3, 99]}]', "cannot host 99"),
        (PAPER + 'instances = [{name = "tiny.json", edges = 4}]', "unknown option 'edges'"),
        (PAPER + 'instances = [{name = "tiny", stream = "stream.npz"}]', "does not fit"),
        (GOOD + 'learners = [{name = "paper", ties = "loose"}]', "rule for ties"),
        (GOOD + "seeds = 0", "seeds: their number"),
        (GOOD + "seeds = [1, 1]", "listed twice"),
        (GOOD + 'seeds = "3"', "seeds: give"),
        (GOOD + "work_limit = -1", "work_limit: input should be greater"),
        (GOOD + 'solver = "highs"', "time_limit"),
        (TINY + 'seeds = 1000000\npolicies = ["paper", "random"]', "2,000,000 rows"),
    ],
)
def test_a_mistake_is_named_before_any_work(cli, text, words):
    Path("sweep.toml").write_text(text)
    Path("broken.py").write_text("class Mine(:")
    eo.save(eo.generate("tiny"), "tiny.json")
    eo.save_stream(eo.generate_stream(5, 3), "stream.npz")
    outcome = cli("sweep", "sweep.toml", "--out", "out")
    assert outcome.code == 2
    assert "error: sweep.toml: " in outcome.err and words in outcome.err
    assert not Path("out").exists()


def test_paths_start_from_the_file_however_it_was_saved(here):
    for day in range(2):
        eo.save(eo.generate("tiny", day), f"study/days/{day}.json")
    Path("scatter.py").rename("study/scatter.py")
    text = 'Instances = "days/*.json"\r\npolicies = "scatter.py:Scatter"\r\nwork-limit = 1\r\n'
    Path("study/sweep.toml").write_bytes(text.encode("utf-8-sig"))
    assert list(here("study/sweep.toml").table["instance"]) == ["days/0.json", "days/1.json"]

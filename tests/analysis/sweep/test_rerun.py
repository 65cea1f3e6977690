import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

import edgeopt as eo
from edgeopt.analysis.sweep import identity, jobs
from edgeopt.analysis.sweep.inputs import InstanceRecipe
from edgeopt.analysis.sweep.store import open_store

MINE = "mine.py:Mine"
GRID = {"instances": ["tiny"], "policies": ["paper", MINE]}


def write_policy(statement, files):
    """A policy whose choice depends on the TAG that `statement` imports, inside a method."""
    body = f"    def place(self, slot):\n        {statement}\n        return Scatter(TAG).place(slot)\n"
    for name, text in ({"mine.py": f"from scatter import Scatter\nclass Mine:\n{body}"} | files).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("statement", "edited", "others"),
    [
        ("from helper import TAG", "helper.py", {}),
        ("from helper import TAG", "deep.py", {"helper.py": "from deep import *"}),
        ("from kit import TAG", "kit/part.py", {"kit/__init__.py": "from .part import TAG"}),
        ("import plain.sub.part; TAG = plain.sub.part.TAG", "plain/sub/part.py", {}),
        ("from far import TAG", "lib/far.py", {}),
    ],
)
def test_editing_an_imported_module_redoes_that_policy_alone(here, monkeypatch, statement, edited, others):
    write_policy(statement, {edited: "TAG = 1", "unrelated.py": ""} | others)
    monkeypatch.syspath_prepend(Path("lib").resolve())
    before = here(GRID)
    assert before.failures.empty
    Path("unrelated.py").write_text("x = 1")
    assert here(GRID).computed == 0
    Path(edited).write_text("TAG = 2")  # the same size within the same second, which fools a .pyc
    after = here(GRID).table
    assert here.done == [MINE]
    expected = eo.simulate(eo.generate("tiny"), "scatter.py:Scatter", tag=2, seed=int(after["run_seed"][1]))
    assert after["cost"][1] == expected.cost != before.table["cost"][1]


def test_an_edit_during_a_sweep_waits_for_the_next(here):
    write_policy("from helper import TAG", {"helper.py": "TAG = 3"})
    assert here(GRID, on_progress=lambda _: Path("helper.py").write_text("1 / 0")).failures.empty
    assert "ZeroDivisionError" in here(GRID).failures["cause"].item()
    assert "helper" not in sys.modules


def test_failures_are_listed_and_retried(here):
    write_policy("TAG = int(open(__file__.replace('mine.py', 'tag.txt')).read())", {})
    result = here(GRID)
    assert list(result.table["policy"]) == ["paper"]
    assert "mine.py, line 4" in Path("out/failures.csv").read_text()
    Path("tag.txt").write_text("1")
    assert len(here(GRID).table) == 2 and here.done == [MINE]
    assert "mine.py" not in Path("out/failures.csv").read_text()


def test_only_what_changed_or_is_forced_is_redone(here):
    eo.save(eo.generate("tiny"), "day.json")
    grid = {"instances": ["day.json"], "policies": ["random", {"name": "paper", "rho1": [1, 2]}]}

    def redone(force=(), **changes):
        here(grid | changes, force=force)
        return here.done

    everything = ["optimum", "random", "paper:rho1=1", "paper:rho1=2"]
    assert redone() == everything
    assert redone(policies=["paper:rho1=2", "paper:rho1=3", {"name": "random", "label": "r"}]) == [
        "paper:rho1=3"
    ]
    assert redone(work_limit=3) == redone("optimum") == ["optimum"]
    assert redone("paper") == everything[2:]
    assert redone(["paper:rho1=2", "random"]) == everything[1::2]
    assert redone("all") == redone("day.json") == everything
    with pytest.raises(eo.InputError, match="unknown name 'papr'"):
        redone("papr")
    eo.save(eo.generate("tiny", 1), "day.json")
    assert redone() == everything


def test_a_change_to_the_package_redoes_the_runs_that_can_reach_it(here, monkeypatch, folder):
    grid = {"instances": ["tiny"], "policies": ["paper"], "learners": ["pa"]}
    here(grid)
    for part in ("instances", "models", "solvers", "online", "analysis/sweep"):
        shutil.copytree(identity.PACKAGE / part, folder / "copy" / part, ignore=lambda *_: ["__pycache__"])
    monkeypatch.setattr(identity, "PACKAGE", folder / "copy")
    for edited, redone in (
        ("analysis/sweep/report.py", []),
        ("online/placement/paper.py", ["paper"]),
        ("online/learning/vote.py", ["pa"]),
        ("solvers/solve.py", ["optimum", "paper"]),
    ):
        (folder / "copy" / edited).write_text("# another release")
        monkeypatch.setattr(jobs, "code_digest", cache(identity.code_digest.__wrapped__))
        here(grid)
        assert here.done == redone


def test_a_worker_with_another_release_refuses_the_run():
    job = jobs.Job.of(jobs.Solver({}), InstanceRecipe("tiny"))
    assert "other code" in jobs.perform(job._replace(code="another release")).cause


def test_a_file_that_changes_during_a_sweep_is_not_stored_under_its_old_key(here):
    eo.save(eo.generate("tiny", 11), "day.json")
    grid = {"instances": ["day.json"], "policies": ["paper"]}
    result = here(grid, report=True, on_progress=lambda _: eo.save(eo.generate("tiny", 12), "day.json"))
    assert result.table.empty and result.failures["cause"].str.contains("has changed").all()


def test_two_sweeps_cannot_share_a_folder(here, folder):
    with open_store(folder), pytest.raises(eo.InputError, match="another sweep"):
        here({"instances": ["tiny"], "policies": ["paper"]}, folder)

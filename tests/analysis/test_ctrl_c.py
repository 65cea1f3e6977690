"""A solve ends early on Ctrl-C. Where it is only a step, the whole job must stop, not go on with less."""

import pytest

import edgeopt as eo
from edgeopt.solvers.tracker import Tracker


@pytest.mark.parametrize(
    "job",
    [
        lambda: eo.run(eo.generate("tiny"), "paper"),
        lambda: eo.verify(),
    ],
    ids=["the warm-up", "replayed cases"],
)
def test_ctrl_c_in_an_inner_solve_stops_the_job(job, monkeypatch):
    offer = Tracker.offer

    def press_once(tracker, schedule):
        monkeypatch.undo()
        offer(tracker, schedule)
        raise KeyboardInterrupt

    monkeypatch.setattr(Tracker, "offer", press_once)
    with pytest.raises(KeyboardInterrupt):
        job()

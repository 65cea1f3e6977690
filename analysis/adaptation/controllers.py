"""The adaptive controller and the best fixed period and share, beside the offline optimum."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...online.adaptation.controller import run_controller
from ...online.adaptation.episode import BETAS, Episode, Prices, fixed_grid, run_fixed
from ...online.adaptation.moving import DRIFTS, drift, moving_episode
from ...online.adaptation.offline import offline_optimum
from .synthetic import Setup

CONTROLLERS = ("adaptive", "best-fixed", "offline")
_PERIODS = (*range(1, 31), 35, 40, 50, 60, 80, 100, 150, 200, 300)


def drifting_episodes(setup: Setup) -> dict[tuple[str, int | None], Episode]:
    """Slow, fast and changing drift for each seed."""
    return {
        (kind, seed): moving_episode(
            local, data.held_out, data.circle.outside(data.held_out), drift(kind, seed=seed)
        )
        for seed, data, local in setup.trained()
        for kind in DRIFTS
    }


def best_fixed(episodes: list[Episode], prices: Prices) -> tuple[int, float]:
    """The one period and share with the best mean reward on these very episodes, chosen in hindsight."""
    periods = (*_PERIODS, max(map(len, episodes)))
    total = sum(
        np.array([rewards.mean(axis=0) for _, rewards in fixed_grid(episode, periods, BETAS, prices)])
        for episode in episodes
    )
    period, share = np.unravel_index(np.argmax(total), np.shape(total))
    return periods[period], float(BETAS[share])


def controller_table(episodes: Mapping[tuple[str, int | None], Episode], prices: Prices) -> pd.DataFrame:
    """A row for each episode, keyed by a name and a seed (a recording has none), and each controller."""
    optima = [offline_optimum(episode, prices) for episode in episodes.values()]
    period, beta = best_fixed(list(episodes.values()), prices)
    rows = []
    for ((name, seed), episode), offline in zip(episodes.items(), optima, strict=True):
        outcomes = run_controller(episode, prices=prices), run_fixed(episode, period, beta, prices), offline
        for controller, outcome in zip(CONTROLLERS, outcomes, strict=True):
            rows.append(
                {"data": name, "seed": np.nan if seed is None else seed, "controller": controller}
                | {"metric": episode.metric, **outcome.to_json()}
                | {"shortfall": outcome.shortfall(offline), "ratio": outcome.ratio(offline)}
                | {"period": period if controller == "best-fixed" else np.nan}
            )
    return pd.DataFrame(rows)

"""The prices behind a root bound, with which anyone can work that bound out again."""

from dataclasses import dataclass

from ...instances.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """`docs/method.md` gives the bound as a formula of these prices, and says which may be negative."""

    bound: float
    link: Floats  # T x N x I: classifier k may be on edge i only if that takes its kind
    load: Floats  # T x I: the classifiers on an edge fit its load
    online_load: Floats  # T x I: the online ones fit its room for them
    hub_move: Floats  # T x I, at most the hub's start-up: the hub's move into slot t
    seat_link: Floats  # T x S x I: a seat is taken only on an open edge
    seating: Floats  # T x I: the classifiers on an edge take as many seats
    rebate: Floats  # T x I: each seat that is newly taken in slot t needs a start-up

    def __repr__(self) -> str:
        return f"prices that prove a bound of {self.bound:.8g}"

"""Which features each offline classifier sees."""

import numpy as np

from ..arrays import Bools
from ..errors import InputError, check_number, known
from ..instance import SETTINGS
from .stream import check_stream_size


def draw_views(setting: str, n_offline: int, n_features: int, share: float | None, seed: int) -> Bools | None:
    """K x d marks for the heterogeneous setting, and None for the homogeneous one.

    The features are shuffled into a ring, and each classifier sees an arc that holds `share` of them.
    By default the arcs are the paper's K equal portions; a lone classifier sees half.
    """
    check_number("seed", seed, whole=True)
    check_stream_size(n_features, n_offline, "features x offline classifiers")
    if known(setting, SETTINGS, "setting") == "homogeneous":
        if share is not None:
            raise InputError("a share of the features applies only to the heterogeneous setting")
        return None
    if not n_offline:
        raise InputError("the heterogeneous setting needs at least one offline classifier")
    starts = np.arange(n_offline + 1) * n_features // max(n_offline, 2)
    lengths = np.diff(starts)
    if share is not None:
        check_number("share", share, 0, 1)
        lengths[:] = round(share * n_features)
    place = np.random.default_rng(seed).permutation(n_features)
    arcs = zip(starts, np.maximum(lengths, 1), strict=False)
    return np.array([(place - start) % n_features < length for start, length in arcs])

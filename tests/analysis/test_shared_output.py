import math

import pandas as pd
import pytest

from edgeopt.analysis.intervals import mean_interval
from edgeopt.analysis.tables import save_csv


def test_the_interval_uses_the_tabulated_t_value():
    margin = 4.303 / math.sqrt(3)  # two degrees of freedom, and a standard deviation of 1
    assert mean_interval([1, 2, 3]) == pytest.approx((2, 2 - margin, 2 + margin), abs=1e-3)
    assert math.isnan(mean_interval([1]).low)


def test_formulas_in_a_csv_stay_text_and_numbers_stay_numbers(tmp_path):
    save_csv(pd.DataFrame({"=name": ["=1+1", "a"], "cost": [-1.5, 2]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines() == ["'=name,cost", "'=1+1,-1.5", "a,2.0"]

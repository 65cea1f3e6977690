import pytest

import edgeopt as eo


@pytest.mark.parametrize("slots", [True, 10**400, float("nan"), "3", 2.5, 0])
def test_a_count_must_be_a_whole_number_in_range(slots):
    with pytest.raises(eo.InputError, match="slots must be a whole number"):
        eo.generate("tiny", slots=slots)

import pytest

import sixmax

SPOT = {"board": "Ks7d2c9h4s", "oop": "AA,65o", "ip": "QQ", "pot": 100, "stack": 100}


def test_a_solution_is_asked_about_a_range_as_about_its_text():
    solution = sixmax.solve(**SPOT)
    assert solution.strategy("", sixmax.Range("AA,65o") - "AA") == solution.strategy("", "65o")
    assert solution.values("", ("Ah", "As")) == solution.values("", sixmax.Range("AsAh"))


def test_p_without_a_model_is_refused_and_not_ignored():
    with pytest.raises(sixmax.SixmaxError, match="ip_model"):
        sixmax.solve(**SPOT, p=0.5)

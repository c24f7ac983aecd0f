import pytest

from siteproof.core.web.congestion import Congestion


def felt_after(*stretches):
    congestion = Congestion()
    for stretch in stretches:
        for seconds in stretch * 50:
            congestion.answered_in(seconds)
        is_felt = congestion.is_felt()
    return is_felt


@pytest.mark.parametrize(
    ("stretches", "is_felt"),
    [
        pytest.param(([0.1], [2.0]), True, id="every answer slows down"),
        pytest.param(([0.1], [0.1, 0.1, 3.0]), True, id="new connections queue"),
        pytest.param(([0.1], [0.1] * 9 + [9.0]), False, id="a few slow hosts"),
        pytest.param(([2.0], [3.0]), False, id="an exit that was always slow"),
        pytest.param(([0.01], [0.3]), False, id="slower, and still quick"),
        pytest.param(([0.1], [2.0], [0.2]), False, id="the line clears"),
    ],
)
def test_a_full_line_is_told_from_slow_hosts(stretches, is_felt):
    assert felt_after(*stretches) is is_felt

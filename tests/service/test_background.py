import threading

import pytest

from siteproof.service.pages.background import BackgroundCache
from tests.service.serving import eventually


def slow(value):
    """A computation, and the event that lets it end."""
    released = threading.Event()

    def compute():
        released.wait(60)
        if isinstance(value, Exception):
            raise value
        return value

    return compute, released


def test_a_value_is_kept_for_its_version_and_never_given_for_another():
    cache, (later, released) = BackgroundCache(), slow("after a correction")
    assert eventually(lambda: cache.get("run", 1, lambda: "first")[0]) == "first"
    assert cache.get("run", 1, later) == ("first", False)
    assert cache.get("run", 2, later) == (None, True)
    released.set()
    assert eventually(lambda: cache.get("run", 2, later)[0]) == "after a correction"


def test_what_was_known_of_a_running_run_stands_in_until_its_last_value_is_ready():
    cache, (last, released) = BackgroundCache(), slow("finished")
    eventually(lambda: cache.get("run", None, lambda: "so far")[0])
    assert cache.get("run", 1, last) == ("so far", True)
    released.set()
    eventually(lambda: cache.get("run", 1, last) == ("finished", False), 30)


def test_an_error_that_comes_after_the_page_stopped_waiting_is_still_told():
    cache, (failing, released) = BackgroundCache(), slow(ValueError("damaged"))
    assert cache.get("run", 1, failing) == (None, True)
    released.set()
    with pytest.raises(ValueError, match="damaged"):
        eventually(lambda: cache.get("run", 1, lambda: "computed again")[0], 5)

"""CPU time of the page readers on hostile pages: `python -m tests.benchmarks.readers [seconds of random mixtures]`."""

import random
import sys
import time

import msgspec

from siteproof.core.web.page import Page
from tests.core.extract.hostile import FLOODS, READERS

PAGE_BYTES, LIMIT_S = 3_000_000, 1
CHARSETS = ("utf-8", "utf-8", "utf-8", "iso-8859-1", "utf-16", "shift_jis", "nonsense")


def slowest_reader(body, charset="utf-8"):
    """The first reader also pays for extracting the text. Decoding and parsing are not the readers' doing."""
    page = Page(
        "https://martin.fr/mentions-legales",
        body[:PAGE_BYTES],
        headers={"content-type": f"text/html; charset={charset}"},
    )
    assert page.tree is not None
    spent = {}
    for name, read in READERS.items():
        start = time.process_time()
        msgspec.json.encode(read(page))
        spent[name] = time.process_time() - start
    return max((seconds, name) for name, seconds in spent.items())


def pages(seconds):
    for opening, piece in FLOODS:
        yield repr(opening + piece), (opening + piece * (PAGE_BYTES // len(piece))).encode(), "utf-8"
    rng, deadline = random.Random(seconds), time.monotonic() + seconds
    while time.monotonic() < deadline:
        unit = "".join(rng.choice(rng.choice(FLOODS)) for _ in range(rng.randint(1, 8))) or "x"
        size = rng.choice((100, 100, 3000, 3000, 100_000, PAGE_BYTES))
        yield repr(unit), (unit * (size // len(unit) + 1)).encode() + rng.randbytes(8), rng.choice(CHARSETS)


if __name__ == "__main__":
    times = []
    for label, body, charset in pages(int(sys.argv[1]) if sys.argv[1:] else 0):
        times.append((*slowest_reader(body, charset), label))
        if times[-1][0] > LIMIT_S / 2:
            print("{:.2f} s in {}: {}".format(*times[-1]), flush=True)
    print(len(times), "pages; the slowest took {:.2f} s in {}: {}".format(*max(times)))
    sys.exit(max(times)[0] > LIMIT_S)

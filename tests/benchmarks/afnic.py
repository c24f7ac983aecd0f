"""Times the index of .fr names on a generated list: `python -m tests.benchmarks.afnic [NAMES]`."""

import random
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from siteproof.core.matching.places.table import communes
from siteproof.core.matching.trade_names.vocabulary import vocabulary
from siteproof.core.sources.afnic import open_index
from siteproof.core.sources.sync import refresh
from siteproof.schemas.settings import Settings

rng = random.Random(0)
# Place names have the letter frequencies of French surnames; the trades are the few words that are everywhere.
RARE = sorted({word for commune in communes() for word in commune.town.split() if len(word) > 3})
COMMON = sorted(word for word in vocabulary().families if len(word) > 3)


def made_up_name():
    parts = [rng.choice(COMMON if rng.random() < 0.3 else RARE) for _ in range(rng.choice((1, 2, 2, 2, 3)))]
    return rng.choice(("", "-")).join(parts) + ".fr"


def show(label, ask):
    times_ms = []
    for _ in range(500):
        start = time.process_time()
        ask()
        times_ms.append(1000 * (time.process_time() - start))
    print(
        f"{label}: median {statistics.median(times_ms):.2f} ms, p99 {statistics.quantiles(times_ms, n=100)[98]:.1f} ms"
    )


def main(count):
    with tempfile.TemporaryDirectory() as folder:
        settings, path, names = Settings(home=Path(folder)), Path(folder) / "names.csv", set()
        while len(names) < count:
            names.add(made_up_name())
        with path.open("w") as file:
            file.write("Nom de domaine;Date de retrait du WHOIS\n")
            file.writelines(f"{name};\n" for name in names)
        del names
        start = time.process_time()
        copy = refresh(settings, "afnic", [path])
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(
            f"{copy.rows:,} names: {time.process_time() - start:.0f} s, {copy.size_bytes >> 20} MB, peak {peak_mb} MB"
        )
        index = open_index(settings)
        show("exists, 40 names", lambda: index.exists([made_up_name() for _ in range(40)]))
        show("a rare word", lambda: index.containing(rng.choice(RARE), 50))
        show("a common word", lambda: index.containing(rng.choice(COMMON), 50))
        show("an absent word", lambda: index.containing(rng.choice(RARE)[::-1] + "e", 50))
        show("two words", lambda: index.containing([rng.choice(COMMON), rng.choice(RARE)], 50))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4_000_000)

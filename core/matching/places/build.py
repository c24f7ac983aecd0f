"""Rebuilds the table: `python -m siteproof.core.matching.places.build communes.json` (see NOTICE for that file)."""

import gzip
import json
import sys
from pathlib import Path

from .spelling import town_key
from .table import TABLE


def build(source: Path) -> bytes:
    entries = json.loads(source.read_bytes())
    split_cities = {entry["commune"] for entry in entries if "commune" in entry}
    current = {entry["code"]: entry for entry in entries if "codesPostaux" in entry}
    lines = set()
    for entry in entries:
        commune = current.get(entry.get("chefLieu", entry["code"]))
        if commune and commune["code"] not in split_cities:
            former = sorted({entry["code"], *entry.get("anciensCodes", ())} - current.keys())
            cells = (commune["code"], town_key(entry["nom"]), " ".join(commune["codesPostaux"]), " ".join(former))
            lines.add("\t".join(cells))
    return gzip.compress("\n".join(sorted(lines)).encode(), mtime=0)


if __name__ == "__main__":
    TABLE.write_bytes(build(Path(sys.argv[1])))

"""Rebuilds the tables: `python -m siteproof.core.matching.places.build communes.json allCountries.txt` (see NOTICE)."""

import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

from .centres import CENTRES
from .spelling import loose_key, town_key
from .table import TABLE, by_code, communes

_FRENCH_COUNTRY_CODES = ("FR", "GP", "MQ", "GF", "RE", "YT", "PM", "NC", "PF", "WF")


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


def build_centres(source: Path) -> bytes:
    """A commune is where GeoNames puts its name and postcode, or failing that, amid the places of its postcodes."""
    named, served = defaultdict(list), defaultdict(list)
    with source.open(encoding="utf-8") as lines:
        for country, postcode, name, *_, latitude, longitude, _accuracy in (line.split("\t") for line in lines):
            if country in _FRENCH_COUNTRY_CODES and latitude:
                named[postcode, loose_key(town_key(name))].append((float(latitude), float(longitude)))
                served[postcode].append((float(latitude), float(longitude)))
    points = defaultdict[str, list[tuple[float, float]]](list)
    for commune in communes():
        for postcode in commune.postcodes:
            points[commune.code] += named[postcode, loose_key(commune.town)]
    rows = []
    for code, commune in sorted(by_code().items()):
        if found := points[code] or [point for postcode in commune.postcodes for point in served[postcode]]:
            rows.append("\t".join([code, *(f"{median(axis):.3f}" for axis in zip(*found, strict=True))]))
    return gzip.compress("\n".join(rows).encode(), mtime=0)


if __name__ == "__main__":
    TABLE.write_bytes(build(Path(sys.argv[1])))
    CENTRES.write_bytes(build_centres(Path(sys.argv[2])))

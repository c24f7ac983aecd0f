"""Ranks domain patterns on a list of companies with known sites, and prints tasks/site_finder/patterns.tsv.

    python tests/benchmarks/rank_domain_patterns.py LIST.csv > tasks/site_finder/patterns.tsv

LIST.csv has the columns nom, ville, code_postal, pays, site_web and source. Patterns are picked one at a time: next
comes the one that finds most new sites for the names it adds. Large sources are weighed down.
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

from siteproof.core.matching.trade_names import names_of
from siteproof.core.values.hosts import listing_kind, site_key, site_label
from siteproof.schemas.records import Company
from siteproof.tasks.site_finder.pieces import pieces_of, spellings

LITERALS = {
    "FR": [
        "restaurant",
        "hotelrestaurant",
        "hotel-restaurant",
        "le",
        "la",
        "les",
        "france",
        "groupe",
        "asso",
        "ot",
        "tourisme",
    ],
    "GB": ["the", "pub", "uk"],
}
# Habits of craftsmen and small firms, whom open lists of sites leave out. Their weight is an estimate.
UNRANKED = {
    "FR": """{own-}-{trade} {last}-{trade} {first}-{trade} {own}{trade} {name_bare-}-{town-} {name_bare-}-{area}
        {name}{area} {last}-{first} ets-{own-} sarl-{own-} entreprise-{own-} groupe-{own-} {own-}-france""",
    "GB": "{name-} {name_bare} {name}ltd {name}uk {name}{town} {name-}-{town-} {first} {initials} {initials}ltd",
}
UNRANKED_WEIGHT = 0.002
NAMED = re.compile(r"\{(?!town|region|area)")  # a place alone is the town hall's, and would be opened for every row
FEWEST_HITS = {"FR": 3, "GB": 2}
DOUBT = 150  # names added to each pattern's count, so that a rare one must earn its rank


def patterns_for(label, spelt, literals, room=3):
    """Every way to write `label` as up to three pieces."""
    parts = [(f"{{{piece}}}", text) for piece, text in spelt.items()] + [(word, word) for word in literals]
    for (part, text), joint in product(parts, ("", "-")):
        if label == text + joint and not joint:
            yield part
        elif room > 1 and label.startswith(text + joint):
            rest = label[len(text + joint) :]
            yield from (part + joint + tail for tail in patterns_for(rest, spelt, literals, room - 1))


def filled(pattern, spelt):
    try:
        return pattern.format_map(spelt)
    except KeyError:
        return None


def rank(rows, country):
    sizes, cases, hits = Counter(row["source"] for row in rows), [], defaultdict(set)
    for row in rows:
        company = Company(nom=row["nom"], ville=row["ville"], code_postal=row["code_postal"], pays=country)
        if (names := names_of(company)) and not listing_kind(site_key(row["site_web"])):
            spelt = spellings(pieces_of(company, names[0]))
            for pattern in patterns_for(site_label(row["site_web"]), spelt, LITERALS[country]):
                hits[pattern].add(len(cases))
            cases.append((spelt, (max(sizes.values()) / sizes[row["source"]]) ** 0.3))
    hits = {
        pattern: found
        for pattern, found in hits.items()
        if len(found) >= FEWEST_HITS[country] and NAMED.search(pattern)
    }
    labels = {pattern: [filled(pattern, spelt) for spelt, _ in cases] for pattern in hits}
    spent = {pattern: sum(map(bool, names)) for pattern, names in labels.items()}
    makers = [defaultdict(list) for _ in cases]
    for pattern, names in labels.items():
        for maker, label in zip(makers, names, strict=True):
            if label:
                maker[label].append(pattern)

    def worth(pattern):
        return sum(cases[case][1] for case in hits[pattern]) / (spent[pattern] + DOUBT)

    while hits := {pattern: found for pattern, found in hits.items() if len(found) >= FEWEST_HITS[country] - 1}:
        best = max(sorted(hits, key=lambda pattern: (len(pattern), pattern)), key=worth)
        yield best, worth(best)
        for maker, label in zip(makers, labels[best], strict=True):
            for pattern in maker.pop(label, ()):
                spent[pattern] -= 1
        won = hits.pop(best)
        hits = {pattern: found - won for pattern, found in hits.items()}


def main(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    print("# Country, pattern (of pieces.py) and weight. Made by tests/benchmarks/rank_domain_patterns.py.")
    for country in LITERALS:
        for pattern, weight in rank([row for row in rows if row["pays"] == country], country):
            print(f"{country}\t{pattern}\t{weight:.4f}")
        for pattern in UNRANKED[country].split():
            print(f"{country}\t{pattern}\t{UNRANKED_WEIGHT}")


if __name__ == "__main__":
    main(sys.argv[1])

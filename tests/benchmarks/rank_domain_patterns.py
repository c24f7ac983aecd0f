"""Ranks domain patterns on a list of companies with known sites, and prints tasks/site_finder/patterns.tsv.

    python tests/benchmarks/rank_domain_patterns.py LIST.csv > tasks/site_finder/patterns.tsv

LIST.csv has the columns nom, ville, code_postal, pays and site_web. Patterns are picked one at a time: next
comes the one that finds most new sites for the names it adds. Each kind of business has its own ranking, in
which the sites of the other kinds count for a little.
"""

import csv
import re
import sys
from collections import defaultdict
from pathlib import Path

from siteproof.core.matching.trade_names import names_of
from siteproof.core.values.hosts import listing_kind, site_key, site_label
from siteproof.schemas.records import Company
from siteproof.tasks.site_finder.pieces import kind_of, pieces_of, spellings

LITERALS = {
    "FR": """restaurant hotelrestaurant hotel-restaurant le la les france groupe asso association ot tourisme
        boutique shop office-tourisme""",
    "GB": "the pub uk",
}
KINDS = {"FR": ("lodging", "tourism", "non_profit", "other"), "GB": ("GB",)}
# Habits of craftsmen and small firms, whom open lists of sites leave out. Their weight is an estimate.
CRAFT = """{own-}-{trade} {last}-{trade} {first}-{trade} {own}{trade} {trade}-{own-} {trade}-{last} {name_bare-}-{town-}
    {name_bare-}-{area} {name}{area} {last}-{first} ets-{own-} sarl-{own-}
    entreprise-{own-} groupe-{own-} {own-}-france {name-}-{town-}"""
UNRANKED = {
    "craft": (CRAFT, 0.02),
    "other": (CRAFT, 0.0025),
    "GB": (
        "{name-} {name_bare} {name}ltd {name}uk {name}{town} {name-}-{town-} {first} {initials} {initials}ltd",
        0.002,
    ),
}
NAMED = re.compile(
    r"\{(?!town|region|area|head)"
)  # a place alone is the town hall's, and would be opened for every row
FEWEST_HITS = 2
OTHER_KINDS = 0.05  # what a site of another kind counts for
DOUBT = 60  # names added to each pattern's count, so that a rare one must earn its rank


def patterns_for(label, parts, room=3):
    """Every way to write `label` as up to three pieces."""
    for part, text in parts:
        if label == text:
            yield part
        elif room > 1 and label.startswith(text):
            rest = label[len(text) :]
            joint = "-" * rest.startswith("-")
            yield from (part + joint + tail for tail in patterns_for(rest[len(joint) :], parts, room - 1))


def cases_of(rows, country):
    """For each row: its kind, its pieces, and the patterns that give its site."""
    for row in rows:
        company = Company(nom=row["nom"], ville=row["ville"], code_postal=row["code_postal"], pays=country)
        if row["pays"] == country and (names := names_of(company)) and not listing_kind(site_key(row["site_web"])):
            spelt = spellings(pieces_of(company, names[0]))
            parts = [(f"{{{piece}}}", text) for piece, text in spelt.items()]
            found = patterns_for(site_label(row["site_web"]), parts + [(w, w) for w in LITERALS[country].split()])
            yield kind_of(company, names[0]), spelt, set(filter(NAMED.search, found))


def tabulate(cases):
    """The cases that each pattern finds, and the label that it makes for each case that has its pieces."""
    hits = defaultdict(set)
    for number, (_, _, patterns) in enumerate(cases):
        for pattern in patterns:
            hits[pattern].add(number)
    # Of patterns that find the very same sites, the shortest stands for all.
    shortest = {frozenset(hits[p]): p for p in sorted(hits, key=lambda p: (len(p), p), reverse=True)}
    hits = {pattern: found for found, pattern in shortest.items() if len(found) >= FEWEST_HITS}
    needs = {pattern: set(re.findall(r"\{([^{}]+)\}", pattern)) for pattern in hits}
    makers = [defaultdict(list) for _ in cases]
    for maker, (_, spelt, _) in zip(makers, cases, strict=True):
        for pattern in hits:
            if needs[pattern] <= spelt.keys():
                maker[pattern.format_map(spelt)].append(pattern)
    return hits, makers


def rank(cases, hits, makers, kind):
    counts = [1 if its_kind == kind else OTHER_KINDS for its_kind, _, _ in cases]
    spent, taken = defaultdict(float), [set() for _ in cases]
    for maker, count in zip(makers, counts, strict=True):
        for patterns in maker.values():
            for pattern in patterns:
                spent[pattern] += count

    def worth(pattern):
        """A pattern's best site counts for half: among thousands, some pattern fits any site by chance."""
        found = [counts[case] for case in hits[pattern]]
        return (sum(found) - max(found) / 2) / (spent[pattern] + DOUBT)

    while hits := {pattern: found for pattern, found in hits.items() if len(found) >= FEWEST_HITS}:
        best = max(sorted(hits, key=lambda pattern: (len(pattern), pattern)), key=worth)
        yield best, worth(best)
        needs = set(re.findall(r"\{([^{}]+)\}", best))
        for (_, spelt, _), maker, labels, count in zip(cases, makers, taken, counts, strict=True):
            if needs <= spelt.keys() and (label := best.format_map(spelt)) not in labels:
                labels.add(label)
                for pattern in maker[label]:
                    spent[pattern] -= count
        won = hits.pop(best)
        hits = {pattern: found - won for pattern, found in hits.items()}


def main(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    ranked = {}
    for country, kinds in KINDS.items():
        hits, makers = tabulate(cases := list(cases_of(rows, country)))
        ranked |= {kind: dict(rank(cases, hits, makers, kind)) for kind in kinds}
    ranked["craft"] = dict(ranked["other"])
    for kind, (patterns, weight) in UNRANKED.items():
        ranked[kind] |= {pattern: max(weight, ranked[kind].get(pattern, 0)) for pattern in patterns.split()}
    print("# Kind of business, pattern (of pieces.py) and weight. Made by tests/benchmarks/rank_domain_patterns.py.")
    for kind, weights in ranked.items():
        for pattern in sorted(weights, key=weights.get, reverse=True):
            print(f"{kind}\t{pattern}\t{weights[pattern]:.5f}")


if __name__ == "__main__":
    main(sys.argv[1])

"""A manifest's counts, arranged for people."""

from ...schemas.manifest import Manifest

LONG_RUN = "Expected to take"  # how the notice of a run that will take hours begins
_FUNNEL = {
    "siren": "in the register",
    "site_web": "with a website",
    "email": "with an e-mail",
    "telephone": "with a phone",
}


def funnel(manifest: Manifest) -> list[tuple[str, int]]:
    steps = [(step, manifest.filled[column]) for column, step in _FUNNEL.items() if column in manifest.filled]
    return [("rows", manifest.usable_rows or manifest.rows), *steps]


def reason_counts(manifest: Manifest) -> list[tuple[str, str, int]]:
    return [(stage, reason, rows) for stage, counts in manifest.reasons.items() for reason, rows in counts.items()]


def exit_health(manifest: Manifest) -> list[dict[str, object]]:
    return [
        {"exit": exit_} | {name: counts.get(name, 0) for name in ("requests", "answers", "rests")}
        for exit_, counts in manifest.traffic.items()
        if "requests" in counts and exit_ != "dns"
    ]

"""`siteproof doctor --accuracy`."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from ...core.evaluation.accuracy import Accuracy, Outcome, Trial, measure_accuracy
from ...schemas.records import Verdict
from ...schemas.settings import Settings
from ..progress import run_progress
from ..terminal import print_lines, table_lines, verdict_lines

_FACTS_SHOWN = 8
_CAVEAT = (
    "The reference is itself stale: where the finder disagrees, open data may be the one that is wrong.",
    "It also leans towards firms that have a site and publish their SIRET. So recall on your own lists may be lower,",
    "and a site given to a firm that has none cannot show here: `siteproof review` measures that on your own runs.",
)


def print_accuracy(settings: Settings, size: int, seed: int) -> int:
    """Returns 1 if nothing could be measured."""
    accuracy = measure_accuracy(settings, size, seed, run_progress)
    disagreements = accuracy.having(Outcome.OTHER) + accuracy.having(Outcome.MISSED)
    print_lines([*(line for trial in disagreements for line in _disagreement(trial)), *_summary(accuracy, seed)])
    return int(accuracy.recall() is None)


def _disagreement(trial: Trial) -> Iterator[str]:
    reference = trial.reference
    company = ", ".join(filter(None, (reference.entry.name, reference.town, reference.entry.siret)))
    yield f"{company}: the finder gave {trial.outcome}"
    yield from (f"  open data: {url} ({source})" for url, source in reference.sites.items())
    tried = [fact for fact in trial.found.evidence if fact.url or fact.value]  # not the guesses that do not exist
    yield from _verdict("the finder", replace(trial.found, evidence=tried))
    if trial.check:
        yield from _verdict("open data's site today", trial.check)
    yield ""


def _verdict(title: str, verdict: Verdict) -> list[str]:
    first, *rest = verdict_lines("site_finder", replace(verdict, evidence=verdict.evidence[:_FACTS_SHOWN]))
    return [f"  {title}:{first.partition(':')[2]}", *(f"  {line}" for line in rest)]


def _summary(accuracy: Accuracy, seed: int) -> Iterator[str]:
    yield (
        f"{len(accuracy.trials):,} of the {accuracy.population:,} companies whose site open data gives by SIRET "
        f"(seed {seed}). The finder gave:"
    )
    yield from (f"  {len(trials):5,}  {outcome}" for outcome in Outcome if (trials := accuracy.having(outcome)))
    reasons = Counter(trial.found.reason for trial in accuracy.having(Outcome.SAME, Outcome.OTHER))
    rates = [
        ("Agreement: sites found that are open data's", accuracy.agreement()),
        *((f"  {reason} ({count:,})", accuracy.agreement(reason)) for reason, count in reasons.most_common()),
        ("Recall: open data's sites that were found", accuracy.recall()),
    ]
    if outdated := sum(trial.is_outdated for trial in accuracy.trials):
        current, without = accuracy.without_outdated(), f"without the {outdated:,} proved outdated"
        rates += [(f"Agreement, {without}", current.agreement()), (f"Recall, {without}", current.recall())]
    rows = [(label, str(rate or "not measured")) for label, rate in rates]
    yield from ("", *table_lines(("", "share (95% interval)"), rows, (False, False)), "", *_CAVEAT)

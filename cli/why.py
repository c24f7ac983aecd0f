"""`siteproof why`."""

from ..core.store.explaining import Explanation, explanation_of, matching_companies
from ..schemas.errors import InputError
from .results import latest_results
from .terminal import print_lines, verdict_lines


def why(*query: str, limit: int = 3) -> None:
    """Show a company's latest verdicts: what supports each (+), and the candidates that lost (-).

    Args:
        query: A name (add the town to narrow it down), SIREN, SIRET, domain, e-mail address or phone number.
        limit: How many companies to show when several match.
    """
    if limit < 1:
        raise InputError("--limit is 1 or more.")
    with latest_results() as database:
        companies = matching_companies(database, " ".join(query))
        if not companies:
            raise InputError(f"No company on record matches {' '.join(query)!r}. `siteproof find` looks one up.")
        for company_id in companies[:limit]:
            print_lines(_lines(explanation_of(database, company_id)))
    if len(companies) > limit:
        print(f"{len(companies) - limit:,} more match. Add a town, or raise --limit.")


def _lines(explanation: Explanation) -> list[str]:
    lines = [explanation.title, "=" * min(len(explanation.title), 80), ""]
    for field, value, rejects, when in explanation.corrections:
        lines += [
            f"{'Rejected' if rejects else 'Corrected'} by a person, {when:%Y-%m-%d %H:%M} UTC: {field} = {value}",
            "",
        ]
    for stage, verdict in explanation.verdicts.items():
        lines += verdict_lines(stage, verdict)
        if stage in explanation.decided:
            run_id, decided_at = explanation.decided[stage]
            lines.append(f"  decided {decided_at:%Y-%m-%d %H:%M} UTC, in run {run_id[:8]}")
        lines.append("")
    return lines

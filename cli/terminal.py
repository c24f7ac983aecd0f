"""Plain text for a terminal: verdicts with their evidence, and tables. Nothing in it can act as an escape sequence."""

import re
from collections.abc import Iterable, Sequence

import msgspec

from ..schemas.columns import STAGE_COLUMNS, verification_columns
from ..schemas.records import Correction, Evidence, Verdict

RUN_AGAIN = "Enrich the list again to look up what follows from that."
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LONGEST_EXCERPT = 240


def print_lines(lines: Iterable[str]) -> None:
    print("\n".join(_CONTROLS.sub(" ", line).rstrip() for line in lines))


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def correction_line(correction: Correction) -> str:
    return f"{correction.company}: {correction.field} {'is not' if correction.rejects else 'is'} {correction.value}"


def verdict_lines(stage: str, verdict: Verdict) -> list[str]:
    """`+` marks what supports the verdict, and `-` a candidate that lost or a page that failed."""
    columns = (*STAGE_COLUMNS[stage], *verification_columns((stage,)))
    return [
        f"{stage}: {verdict.reason}{'' if verdict.conclusive else ' (could not look: try again)'}",
        *(f"  {column} = {verdict.values[column]}" for column in columns if verdict.values.get(column)),
        *(line for fact in verdict.evidence for line in _fact_lines(fact)),
    ]


def _fact_lines(fact: Evidence) -> list[str]:
    subject = fact.value or fact.url
    status = fact.status and fact.status != 200 and f"(HTTP {fact.status})"
    parts = ("+" if fact.accepted else "-", fact.kind, subject, status, fact.note and f"[{fact.note}]")
    details = (fact.matched_text and f"« {fact.matched_text[:_LONGEST_EXCERPT]} »", fact.url != subject and fact.url)
    return [f"    {' '.join(part for part in parts if part)}", *(f"        {line}" for line in details if line)]


def table_lines(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> list[str]:
    """Nothing is cut or wrapped, so that IDs and URLs can be copied."""
    widths = [min(max(map(len, column)), 80) for column in zip(header, *rows, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if is_number else cell.ljust(width)
            for cell, width, is_number in zip(row, widths, numeric, strict=True)
        )
        for row in (header, ["-" * width for width in widths], *rows)
    ]

"""Composing the Markdown. Nothing here writes a file: that is the gate's job."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from .claims import quote
from .dump import Dump
from .findings import Finding, questions_for
from .projection import verdict_bar
from .reviews import Review
from .wording import Lang, wording


@dataclass(frozen=True)
class Audit:
    """All that a brief is made from."""

    run_id: str
    today: date
    lang: Lang
    dump: Dump
    findings: list[Finding]
    reviews: dict[str, Review]


def stamp(audit: Audit) -> str:
    return wording(audit.lang).stamp.format(
        run_id=quote(audit.run_id),
        today=audit.today,
        revision=quote(audit.dump.revision),
        crawled_on=audit.dump.crawled_on,
    )


def sections_of(audit: Audit) -> dict[str, str]:
    """Their headings, in order. A review that was never asked for has none: settings are not the caller's business."""
    unasked = [name for name, review in audit.reviews.items() if review.status in ("no_endpoint", "offline")]
    return {name: heading for name, heading in wording(audit.lang).sections.items() if name not in unasked}


def compose(audit: Audit) -> str:
    say = wording(audit.lang)
    blocks = [f"# {say.title.format(site=quote(audit.dump.crawl.site))}"]
    for section, heading in sections_of(audit).items():
        blocks.append(f"## {heading}")
        if section in audit.reviews:
            blocks += _review(section, audit)
        elif section == "questions":
            blocks.append(_bullets(questions_for(audit.findings, say)))
        else:
            found = (finding for finding in audit.findings if finding.section == section)
            blocks.append(_bullets([_line(audit, name, text or say.not_detected) for _, name, text, _ in found]))
    return "\n\n".join([*blocks, say.preamble, stamp(audit)]) + "\n"


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _line(audit: Audit, finding: str, text: str) -> str:
    say = wording(audit.lang)
    return say.line.format(label=say.labels[finding], text=text)


def _review(reviewer: str, audit: Audit) -> Iterator[str]:
    say, review = wording(audit.lang), audit.reviews[reviewer]
    if review.reply is None:
        yield say.reviews[review.status]
        return
    yield say.reviews["origin"]
    if bar := verdict_bar(reviewer, audit.dump.crawl):
        yield say.reviews[bar]
    if review.reply.verdict:
        yield say.reviews["verdict"].format(verdict=say.verdicts[review.reply.verdict])
    observations = [_line(audit, seen.finding, seen.text) for seen in review.reply.observations]
    questions = [say.reviews["ask"].format(question=question) for question in review.reply.questions]
    yield _bullets(list(dict.fromkeys(observations + questions)))

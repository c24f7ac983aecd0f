"""The shape of a reviewer's reply, and the checks that it must pass whole."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from ...core.values.text import fold, words
from ...schemas.call_reasons import CallReason
from .claims import forbidden_claims, own_words
from .projection import Projection

ReviewVerdict = Literal["holds_up", "mixed", "worth_raising"]
_LONGEST_SENTENCE = 300
Sentence = Annotated[str, Meta(min_length=15, max_length=_LONGEST_SENTENCE)]

# Plain Latin prose: this rules out Markdown, HTML, line breaks and look-alike letters at once.
_NOT_PROSE = re.compile(r"[^A-Za-zÀ-ÖØ-öø-ÿŒœ0-9 \u00a0\u202f.,;:?!'’\"«»“”()/–—-]|://|\bwww\.|\bhttp\b")
_ABOUT_THE_CRAWL = ("coverage", "failed", "saved_copy", "needs_browser")
_PROSE_LETTER = "[A-Za-zÀ-ÖØ-öø-ÿœ0-9 ,'’-]"
# What a model could have made up: a capitalised word inside a sentence, a domain, a number.
_NAME_OR_NUMBER = re.compile(r"(?<![.?!] )(?<!^)\b[A-ZÀ-Þ]\w+|\b\w+\.[a-z]{2,}\b|\b[a-z]+[A-Z]\w*|\d+")
_NUMBER_WORD = re.compile(
    r"\b(?:\w{3,5}teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|ten|dozens?|hundreds?|half|double|twice"
    r"|dix|dizaines?|douze|quinze|vingt|trente|quarante|cinquante|soixante|cents?|centaines?|mille|moitie)\b"
)
_FIRST_WORD = re.compile(r"(?:^|[.?!] )([A-ZÀ-Þ]\w{3,})")
_LATER_CAPITAL = re.compile(r"(?<=\w )[A-ZÀ-Þ]\w{3,}")
_COMMON_NAMES = frozenset(
    {"crm", "seo", "sms", "https", "url", "cms", "faq", "gdpr", "rgpd", "internet", "web", "google"}
)
# An observation that speaks of one of these, when it was not detected, says more than the evidence does.
_TOPICS = {
    ("booking", "book"): r"book\w*|appointments?|reserv\w*|rendez-vous",
    ("payments", "pay"): r"pay(?:ments?|ing)?|paiements?|payer",
    ("chat",): r"chat\w*|tchat",
    ("analytics",): r"analytics|audience",
    ("mailing",): r"newsletters?|e-?mailing",
    ("ads",): r"advert\w*|ads|publicit\w*",
    ("enquiry_form", "forms"): r"forms?|formulaires?",
    ("social",): r"social|sociaux",
}


class Observation(Struct, forbid_unknown_fields=True):
    finding: str
    text: Sentence


class Reply(Struct, forbid_unknown_fields=True):
    observations: Annotated[list[Observation], Meta(max_length=5)]
    questions: Annotated[list[Sentence], Meta(min_length=1, max_length=5)]
    verdict: ReviewVerdict | None


class RejectedError(Exception):
    """Its message is the reason, which the model is given for its second try."""


def reply_schema(projection: Projection, *, bounded: bool) -> dict[str, Any]:
    """Without bounds a small model copies the findings or never stops, but some servers refuse them."""

    def record(**properties: object) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    def few(item: object) -> dict[str, Any]:
        return {"type": "array", "items": item} | ({"minItems": 1, "maxItems": 3} if bounded else {})

    def sentence(ending: str) -> dict[str, Any]:
        return {"type": "string"} | ({"pattern": f"^[A-ZÀ-Ö]{_PROSE_LETTER}{{15,200}}[{ending}]$"} if bounded else {})

    verdict = {"type": "string", "enum": _verdicts_open_to(projection)}
    about_the_business = [name for name in projection.findings if name not in _ABOUT_THE_CRAWL]
    return record(
        observations=few(
            record(finding={"type": "string", "enum": about_the_business or [*projection.findings]}, text=sentence("."))
        ),
        questions=few(sentence("?")),
        verdict={"type": "null"} if projection.verdict_barred_by else verdict,
    )


def _verdicts_open_to(projection: Projection) -> list[str]:
    """A site does not hold up when code has observed a weakness in it, whatever a model makes of that."""
    is_weak = any(reason in projection.findings or reason in projection.not_detected for reason in CallReason)
    return [verdict for verdict in get_args(ReviewVerdict) if not (is_weak and verdict == "holds_up")]


def checked_reply(content: str, projection: Projection) -> Reply:
    try:
        reply = msgspec.json.decode(content, type=Reply)
    except msgspec.DecodeError as error:
        raise RejectedError(f"it is not JSON of the given schema ({str(error)[:200]!r})") from None
    if problems := list(dict.fromkeys(_problems(reply, projection))):
        raise RejectedError(f"it holds {'; '.join(problems[:8])}")
    return reply


def _problems(reply: Reply, projection: Projection) -> Iterator[str]:
    may_judge = projection.verdict_barred_by is None
    if reply.verdict and not may_judge:
        yield "a verdict where none is allowed"
    elif reply.verdict and reply.verdict not in _verdicts_open_to(projection):
        yield "a verdict that the weaknesses in the findings contradict"
    # What the findings quote from the site vouches for nothing.
    trusted = [*map(own_words, projection.findings.values()), *projection.not_detected.values()]
    known = _COMMON_NAMES.union(*map(words, [*trusted, *projection.stack_vendors]))
    # At the start of a sentence a capital tells nothing, so names that the site put forward are looked for there.
    outlines = [text for page in projection.untrusted_pages for text in (page.title, *page.headings)]
    planted = set(_LATER_CAPITAL.findall("\n".join(outlines)))
    for text in [*(observation.text for observation in reply.observations), *reply.questions]:
        if found := _NOT_PROSE.search(text):
            yield f"markup, a link or a sign that is not plain prose ({found[0]!r})"
        yield from forbidden_claims(text, projection.stack_vendors, may_judge=may_judge)
        planted_names = [word for word in _FIRST_WORD.findall(text) if word in planted]
        for name in (*_NAME_OR_NUMBER.findall(text), *_NUMBER_WORD.findall(fold(text)), *planted_names):
            if not known.issuperset(words(name)):
                yield f'a name or number that is not in the findings ("{name}")'
    for observation in reply.observations:
        if observation.finding not in projection.findings:
            yield "an observation that rests on no key of `findings`"
        if not observation.text.rstrip().endswith("."):
            yield "an observation that is not a whole sentence ending with a full stop"
        yield from _undetected_topics(observation.text, projection)
    if not all(question.rstrip().endswith("?") for question in reply.questions):
        yield "a question that does not end with a question mark"
    if any(words(question) == words(projection.question) for question in reply.questions):
        yield "your own question, where one for the owner is wanted"


def _undetected_topics(text: str, projection: Projection) -> Iterator[str]:
    folded = fold(text)
    for names, pattern in _TOPICS.items():
        if projection.findings.keys().isdisjoint(names) and (found := re.search(rf"\b(?:{pattern})\b", folded)):
            yield f'an observation on something that is not in the findings ("{found[0]}"): ask about it instead'
    if found := re.search(r"not detected|non detecte", folded):
        yield f'an observation that says "{found[0]}": ask about it instead'

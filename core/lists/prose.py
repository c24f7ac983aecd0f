"""Telling a text from a column of names."""

import re

_SENTENCE = re.compile(
    r"\b(?:je|j'|nous|vous|ils?|elles?|on|est|sont|ont|sera|merci|veuillez|qui|que|we|you|is|are|was|will|please|that)\b"
    r"|\b[a-zà-ÿ]{3,}(?: ?[!?:]$|[.,]$|\. [A-Z])"
)
_SHORTEST_SENTENCE, _LONGEST_NAME = 6, 25  # in words


def is_prose(lines: list[str]) -> bool:
    """Whether most of the text is in sentences. An association's long name has no verb and no full stop."""
    return 2 * sum(len(line) for line in lines if _is_sentence(line)) > sum(map(len, lines))


def _is_sentence(line: str) -> bool:
    length = len(line.split())
    return length > _LONGEST_NAME or (length >= _SHORTEST_SENTENCE and bool(_SENTENCE.search(line)))

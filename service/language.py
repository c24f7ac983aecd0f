"""French or English. Sentences are written once, in English, and `fr.po` is the one catalogue of their French."""

import re
from functools import cache
from importlib.resources import files
from io import BytesIO

from babel import negotiate_locale
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations

LANGUAGES = ("en", "fr")  # the sentences are written in the first
MESSAGE_CONTEXT = "message"
PLACEHOLDER = re.compile(r"\{(\w+)\}")
_QUOTED = "['\"].*['\"]"
_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z`])")


def preferred_language(accept_language: str) -> str:
    """Browsers list their languages best first."""
    listed = [part.partition(";")[0].strip().lower() for part in accept_language.split(",")]
    return negotiate_locale(listed, LANGUAGES, sep="-") or LANGUAGES[0]


@cache
def catalogue(language: str) -> Catalog:
    with files(__package__).joinpath(f"{language}.po").open("rb") as file:
        return read_po(file, language)


def translations(language: str) -> NullTranslations:
    if language == LANGUAGES[0]:
        return NullTranslations()
    write_mo(compiled := BytesIO(), catalogue(language))
    return Translations(BytesIO(compiled.getvalue()))


def translated_message(text: str, language: str) -> str:
    """An error or a notice, which was worded, and often stored, before anyone knew who would read it.

    Each sentence is recognised by its words around the {placeholders}. One that the catalogue lacks stays as it is.
    """
    if language == LANGUAGES[0]:
        return text
    return " ".join(_translated_sentence(sentence, language) for sentence in _SENTENCE_END.split(text))


def _translated_sentence(sentence: str, language: str) -> str:
    for pattern, translation in _message_patterns(language):
        if match := pattern.fullmatch(sentence):
            parts = {name: _translated_sentence(part, language) for name, part in match.groupdict().items()}
            return translation.format_map(parts)
    return sentence


@cache
def _message_patterns(language: str) -> list[tuple[re.Pattern[str], str]]:
    """Those with the most words of their own come first."""
    messages = [(str(one.id), str(one.string)) for one in catalogue(language) if one.context == MESSAGE_CONTEXT]
    messages.sort(key=lambda message: -len(PLACEHOLDER.sub("", message[0])))
    return [(_pattern(english), translation) for english, translation in messages]


def _pattern(english: str) -> re.Pattern[str]:
    """{quoted} stands for text in quotes. An entry that is only part of a sentence never matches a whole one."""
    parts = PLACEHOLDER.split(english)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (f"(?P<{name}>{_QUOTED if name == 'quoted' else '.+?'})" for name in parts[1::2])
    return re.compile("".join(parts) + ("" if english.endswith((".", "?")) else r"(?<![.?])"))

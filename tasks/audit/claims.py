"""What a brief may never say, and the quoting that keeps a site's own words from counting as the brief's."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from ...core.extract.stack.vendors import vendor_names
from ...core.values.text import fold, words

_QUOTE = re.compile(r"`[^`\n]*`")
_LONGEST_QUOTE = 160
_DEFUSED = str.maketrans({"`": "'", "<": "‹", ">": "›", "[": "(", "]": ")", "|": "¦", "\\": "/"})

# These are blunt on purpose: rejecting a harmless sentence costs a retry, and letting one through costs a client.
_SCORE = re.compile(
    r"\d ?/ ?\d|\d (?:out of|sur) \d|\d of \d{1,9}\b(?! pages?\b)|%|\b(?:out of|sur) (?:five|ten|cinq|dix|vingt|cent)\b"
    r"|\b(?:scor(?:e[sd]?|ing)|grade[sd]?|rat(?:ed|ings?)|stars?|etoiles?|per ?cent(?:age)?|pour ?cent(?:age)?"
    r"|notation|note (?:de|globale|finale)|\d{1,9} points)\b"
)
_MONEY = re.compile(
    r"(?:\b|(?<=\d))(?:eur|euros?|gbp|usd|chf|pounds?|dollars?|quid|revenues?|turnover|roi|chiffre d'affaires"
    r"|thousands?|millions?|milliers?)\b|\dk\b"
)
# Any negation counts as a claim of absence, but for the few phrases that speak of the audit and not of the business.
_ALLOWED_NEGATION = re.compile(r"\bnot detected\b|\bno-shows?\b|\bnon detectee?s?\b")
_NEGATION = re.compile(
    r"n't\b|\bn'|\b(?:no|not|none|never|nothing|nobody|nowhere|neither|nor|cannot|without|zero|lack\w*|missing|absen\w*"
    r"|unavailable|unable|impossible|nonexistent|devoid|fails? to|ha(?:s|ve) yet to"
    r"|ne|pas|non|aucune?s?|sans|ni|nulle?|jamais|rien|manqu\w*|depourvu\w*|inexistant\w*|indisponibles?|fait defaut)\b"
)
_JUDGEMENT = re.compile(
    r"\b(?:verdict|overall|strong(?:ly)?|weak\w*|poor(?:ly)?|good|bad(?:ly)?|well|great|excellent\w*|terrible|solide?s?"
    r"|(?:in)?adequate|(?:in)?effective|(?:in)?efficient|(?:in)?sufficient|(?:un)?reliable|slow(?:ly)?|outdated|broken"
    r"|globalement|bon(?:ne)?s?|bien|mal|mauvaise?s?|faibles?|mediocres?|(?:in)?efficaces?|(?:in)?suffisante?s?"
    r"|satisfaisante?s?|lente?s?|defaillante?s?|obsoletes?)\b"
)


def quote(text: str) -> str:
    """Text from a site, as a code span: one line that Markdown and HTML both leave alone."""
    visible = "".join(letter for letter in " ".join(text.split()) if letter.isprintable()).translate(_DEFUSED)
    cut = f"{visible[:_LONGEST_QUOTE]}…" if len(visible) > _LONGEST_QUOTE else visible
    return f"`{cut.strip() or '…'}`"


def without_figures(title: str) -> str:
    """A title such as "Pizzas | dès 9 €" loses the part that a reader could take for the brief's own figure."""
    parts = re.split(r"( [-–—|·•:] |[,!] )", title)
    return "".join("…" if _figure_in(part) else part for part in parts)


def own_words(line: str) -> str:
    """The line without what it quotes."""
    return _QUOTE.sub("…", line)


def _figure_in(text: str) -> str | None:
    if symbol := next((letter for letter in text if unicodedata.category(letter) == "Sc"), None):
        return f'a money figure ("{symbol}")'
    for label, pattern in (("a score", _SCORE), ("a money figure", _MONEY)):
        if found := pattern.search(fold(text)):
            return f'{label} ("{found[0]}")'
    return None


@cache
def _vendor_pattern() -> re.Pattern[str]:
    """Longest first, so that "Squarespace" is not read as another name."""
    names = sorted({" ".join(words(name)) for name in vendor_names()}, key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(names)})\b")


def forbidden_claims(text: str, vendors: Collection[str], *, may_judge: bool = True) -> list[str]:
    """Each rule that `text` breaks, in words fit for a person or a model. `vendors` are those in the findings."""
    folded, found = fold(text), {" ".join(words(name)) for name in vendors}
    problems = [figure] if (figure := _figure_in(text)) else []
    named = dict.fromkeys(_vendor_pattern().findall(" ".join(words(text))))
    problems += [f'a vendor that is not in the findings ("{name}")' for name in named if name not in found]
    if negation := _NEGATION.search(_ALLOWED_NEGATION.sub("", folded)):
        problems.append(f'a claim of absence ("{negation[0]}")')
    if not may_judge and (judgement := _JUDGEMENT.search(folded)):
        problems.append(f'a verdict where none is allowed ("{judgement[0]}")')
    return problems

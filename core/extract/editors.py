"""The law calls a site's owner its "éditeur". Some who build sites take that title, or its director's."""

import re

from ..values.hosts import site_label

_LABEL = (
    r"\n[\1-\6]?[\d .)-]{0,6}(?:l'|le )?%s(?: (?:du |de ce )?site(?: web| internet)?(?: [^\n:]{1,40}(?= ?:))?)? ?[:\n]"
    r"[\s\1-\6]*"
)
_DIRECTOR = re.compile(r"publication ?[:\n][\s\1-\6]*")
_EDITOR, _OWNER = re.compile(_LABEL % "edit(?:eur|rice|ion)"), re.compile(_LABEL % "proprietaire")
_CREATOR, _WEBMASTER = re.compile(_LABEL % "(?:creat|concept|realisat)(?:eur|rice)"), re.compile(_LABEL % "webmaster")
_NEXT_PART = re.compile(
    r"\n[\1-\6\x0e\x0f]|\b(?:heberg|webmaster|creat|realis|concep|responsable|directeur|directrice|proprietaire|editeur)"
)
_BUILDS_SITES = re.compile(
    r"\b(?:62\.?0[12] ?[az]|freelance|developpeu(?:r|se) web|agence (?:web|digitale|de communication))\b"
)
_NAME_WORD = re.compile(
    r"\b(?!sarl|sasu|eurl|societe|entreprise|monsieur|madame|raison|sociale|denomination|site\b)[a-z]{4,}"
)
_END_OF_NAME = re.compile(r"[\n,\d\x10]| - |\S*@")
_POSTCODE = re.compile(r"\b\d{5} [a-z]")
_A_DOMAIN = re.compile(r"\S+\.[a-z]{2,}")
_LONGEST_PART = 400


def editor_is_builder(folded: str, legal_from: int, url: str) -> bool:
    """Whether the "Éditeur" is a stranger to the site, and either stands beside a "Propriétaire" or builds sites."""
    if not (editor := _part(_EDITOR, folded, legal_from)):
        return False
    name, label = _name_in(editor), site_label(url)
    if any(word in label for word in name):
        return False
    if not (owner := _part(_OWNER, folded, legal_from)):
        signed = folded.rpartition("©")[2][:80] if "©" in folded else ""
        director = _name_in(_part(_DIRECTOR, folded, legal_from))[:2]
        is_in_charge = any(word in signed for word in name) or (director and all(word in editor for word in director))
        is_outsider = _BUILDS_SITES.search(editor) or _follows_owner(editor, folded, legal_from, label)
        return bool(is_outsider) and not is_in_charge
    is_same_place = not set(_POSTCODE.findall(editor)).isdisjoint(_POSTCODE.findall(owner))
    return not (name and name[-1] in owner) and not (is_same_place and not _BUILDS_SITES.search(editor))


def director_is_builder(folded: str, legal_from: int, url: str) -> bool:
    """Whether the "Responsable publication" made or keeps the site, and is not in its owner's name or its URL."""
    name = _name_in(_part(_DIRECTOR, folded, legal_from))
    creator = _part(_CREATOR, folded, legal_from) + _part(_WEBMASTER, folded, legal_from)
    owner = _part(_OWNER, folded, legal_from)
    is_stranger = owner and not any(word in owner or word in site_label(url) for word in name)
    return bool(name and is_stranger) and all(word in creator for word in name)


def _follows_owner(editor: str, folded: str, legal_from: int, label: str) -> bool:
    """The notice has already given the name in the site's address, with a SIRET, at another place."""
    start = folded.find(editor, legal_from)
    above = folded[max(legal_from, start - 2 * _LONGEST_PART) : start]
    theirs, owners = set(_POSTCODE.findall(editor)), set(_POSTCODE.findall(above))
    is_named = any(word in label for word in _NAME_WORD.findall(_A_DOMAIN.sub("", above)))
    return bool(
        theirs and owners and theirs.isdisjoint(owners) and is_named and "sire" in above and "heberg" not in above
    )


def _name_in(part: str) -> list[str]:
    return _NAME_WORD.findall(_END_OF_NAME.split(part, 1)[0])


def _part(label: re.Pattern[str], folded: str, start: int) -> str:
    found = label.search(folded, max(0, start - 1))
    return _NEXT_PART.split(folded[found.end() : found.end() + _LONGEST_PART], 1)[0] if found else ""

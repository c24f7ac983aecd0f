"""What one sentence or line near a contact says of whose it is."""

import re
from enum import Enum, auto
from itertools import filterfalse

from ..matching.places import postcodes_of
from ..matching.trade_names.rarity import is_a_word
from ..matching.trade_names.vocabulary import vocabulary
from ..values.text import words
from .introduction_words import addresses_customers, blanked, introduction_words, stems
from .markup import HEADINGS
from .own_words import OwnWords
from .proper_names import CAPITALISED_WORDS, is_a_person

_LONGEST_NAME = 5  # in words; a longer line is prose
_LONGEST_PARTICLE = 2  # in letters

_INVITATION = re.compile(
    r"\b(?:\w+(?:ez?|es) ?- ?(?:nous|moi)"
    r"|(?:nous |me |m')(?:contact|joindre|appel|ecri|telephon|envoy|laiss|adress)\w*+(?<!ons)"
    r"|(?:contact|appel)e[rz] (?:nous|moi|notre (?:magasin|boutique|atelier|agence|cabinet|bureau|equipe))"
    r"|(?:call|contact|e?mail|ring|reach|to|give|send|drop|with) (?:us|me))\b"
)
# In "Votre assureur veut un devis, appelez-nous" or "chez Planity ou au", what comes first is beside the point.
_TURN = re.compile(rf"{_INVITATION.pattern}|, nous | ou (?=par |au )")
_LINE = r"(?:nouve\w+ |seule? )?(?:portable|numero|telephone|ligne|repondeur|standard)"
# As the subject: in "un annuaire nous attribue", someone else acts.
_WE = re.compile(rf"\b(?:nous(?: [\w']{{1,6}}){{0,2}} (?:[\w']+ons|sommes)|c'est nous|we|notre {_LINE})\b")
_DENIAL = re.compile(r"\b(?:nous|je) n(?:e |')(?:\w+ ){1,2}(?:pas|plus|aucune?)\b[^:\d]*\. *$")
_US = re.compile(r"\b(?:nous|notre|us)\b")
_I = re.compile(rf"\b(?:je|j'|moi|me|m'|m(?:on|a) {_LINE})\b")
_OUR_STAFF = re.compile(
    r"\b[nv]otre (?:direct|gerant|president|secretai|responsable|hote|interlocut|contact|coordinat|assistant"
    r"|commercial)"
)
_ASKING_FOR = re.compile(
    r"\b(?:appele[rz]|contacte[rz]|demande[rz]|joindre|call|(?:sms|ecrivez|ecrire) a)"
    r" [a-z-]+(?: et [a-z-]+)? (?:au|a|on|,)"
)

_RECOMMENDING = re.compile(
    r"\b(?:(?:recommand|conseill)(?:e|ons) (?!de |d'|vivement d|et )|travaill(?:e|ons) avec|de (?:notre|ma) part"
    r"|(?:envo[iy]|adress|orient)(?:e|ons) [a-z ]{0,20}(?:chez|vers) "
    r"|pas (?:de |a |par )?(?:nous|moi|notre ressort)(?= ?[.,:;!])"
    r"|(?:contactez|appelez|joignez|ecrivez)-(?:les|leur)\b|(?:voyez|voir|traitez)(?: directement)? avec)"
)
_IN_GENERAL = re.compile(r"\b(?:des|de|aux|pour les) \w+s\b")  # "des fournisseurs du pays"
_THIRD_PERSON = re.compile(
    r"(?<!-)\b(?:ils|elles?|eux|lui|leurs?|son|sa|ses|celui|celle|il(?! (?:y|faut|est|sera|reste|(?:vous )?suffit)\b)"
    r"|l(?:[ea]s? |')(?:joindre|contacter|ecrire|appeler)|they|their|them|his|her)\b"
)
_ONE = r"(?:l[ea] |l'|une? |[da]u |cet(?:te)? |ce |[vn]otre |m(?:on|a) )"
_ONE_OF = re.compile(rf"\b{_ONE}(\w+)(?=( \w+)?)")
# Where whoever is to be contacted stands: as the subject of a statement, or after a verb such as "appeler".
_SUBJECT = re.compile(r"(?:^\W*|[,:;] )(?:l[ea] |l'|une? |cet(?:te)? |ce )(\w+)(?= \w)(?!.*\?)")
_ADDRESSEE = re.compile(
    r"\b(?:(?:contact|appel)e[rz]|joindre|saisir|aupres|chez|voyez|essayez|(?:tournez-vous )?vers|passez par"
    r"|adresse[rz]-vous|(?:assure|gere|confie)e?s? (?:par|a)"
    r"|(?:tel|telephone|numero|courriel|e?-?mail)(?= d[eu]s? l| du ))(?: \w+ment)? "
    r"(?:(?:l[ea]|les|d[eu]|des|au|a|votre) |[dl]'){1,2}([a-z]+)"
)
_IN_APPOSITION = re.compile(rf"\W*(?:votre |(?!{_ONE})(?:\w+\W*){{1,4}}$)")
_BEFORE_A_PLACE = re.compile(r"\b(?:dans (?:l[ea] |les |l['’])|en |(?:autour|près) d[eu] )$")
_SIGN = re.compile(r"(?<=[a-zà] )(?:L[ea]s? |L['’])[A-ZÀ-Ý]\w+ [A-ZÀ-Ý]\w+")  # "à La Table Ouverte", of familiar words
_DOER = re.compile(r"\w{3,}(?:eur|euse|trice|(?<![fg])ier|iere|iste|ien|ienne|logue|peute|pathe)")
_PRACTITIONER = ("iste", "logue", "peute", "pathe")  # the dictionary lacks many, and no surname ends so


class Sense(Enum):
    LABEL = auto()  # a label, an address, opening hours, or what a business is contacted for
    OURS = auto()  # it names the company, or says "nous"
    MINE = auto()  # it says "je", as the owner does, and a guest too
    PERSON = auto()  # a person's name, and nothing else
    HARMLESS = auto()  # other words, none of which can stand for a person or a firm
    KINDS = auto()  # it has words for people or firms, in general: "pour les artisans", "Sophrologue"
    SOMEONE = auto()  # it may speak of one: "un conseiller", "elle"
    NAME = auto()  # it names one
    REFERRAL = auto()  # it sends the visitor to one


NAMING = (Sense.NAME, Sense.REFERRAL)


def sense_of(written: str, folded: str, own: OwnWords) -> Sense:
    """Takes the same stretch of text in both forms."""
    known = introduction_words()
    written, said = blanked(written, folded)
    if not (spelt := set(stems(said)) - known.neutral):
        return Sense.LABEL
    if _refers_to_another(said, own):
        return Sense.REFERRAL
    if invitation := _INVITATION.search(said):
        return Sense.OURS if _US.search(invitation[0]) else Sense.MINE
    speaker = Sense.OURS if _WE.search(said) else Sense.MINE if _I.search(said) else None
    if speaker and _DENIAL.search(said):  # "Nous n'intervenons pas" claims nothing
        return Sense.SOMEONE
    if own.is_local(folded) and own.names_the_company(said.partition(",")[0]) and not said.rstrip().endswith("."):
        return Sense.OURS  # its name and address, which may hold a hamlet's or a building's
    telling = spelt - known.inviting - known.first_person - known.purposes
    if any(_is_anothers_sign(name, own) for name in _SIGN.findall(written)):
        return Sense.NAME
    if not (unknown := {stem for stem in telling if stem not in own}):
        is_title = said.startswith(tuple(HEADINGS))
        is_named = any(is_title or not own.is_shared(stem) for stem in telling) or own.names_the_company(said)
        return Sense.OURS if is_named or "nous" in words(said) else speaker or Sense.LABEL
    parties = {stem for stem in unknown if _may_be_a_party(stem, own)}
    if _IN_APPOSITION.match(said) and any(map(own.has_trade, spelt)):  # "Votre artisan menuisier"
        parties = set()
    is_about_someone = _speaks_of_someone(said, unknown, parties)
    if names := _proper_names(written, own):
        return _of_names(names, said, unknown, is_harmless=not (parties or is_about_someone))
    if is_about_someone:
        return Sense.SOMEONE
    if own.names_the_company(said):
        return Sense.OURS
    is_a_statement = speaker and said.rstrip().endswith((".", "!"))  # else it may lead up to their contact
    return Sense.KINDS if parties and not is_a_statement else speaker or Sense.HARMLESS


def may_name_a_business(folded: str, own: OwnWords) -> bool:
    """Of another trade than the company's."""
    known = introduction_words()
    spelt = (stem for stem in stems(blanked(folded, folded)[1]) if stem not in own and not own.has_trade(stem))
    return any(stem in vocabulary().families or stem in known.others for stem in spelt)


def _is_anothers_sign(name: str, own: OwnWords) -> bool:
    is_own = all(stem in own for stem in set(stems(name)) - introduction_words().neutral)
    return not (is_own or postcodes_of(name))


def _refers_to_another(said: str, own: OwnWords) -> bool:
    said = said[max((turn.end() for turn in _TURN.finditer(said)), default=0) :]
    others = introduction_words().others.intersection(stems(_IN_GENERAL.sub("", said)))
    return bool(_RECOMMENDING.search(said)) or any(stem not in own for stem in others)


def _speaks_of_someone(said: str, unknown: set[str], parties: set[str]) -> bool:
    """No list has every noun, so any unknown one counts where a party would stand."""
    if _THIRD_PERSON.search(said):
        return True
    if not unknown.isdisjoint(stems(" ".join([*_SUBJECT.findall(said), *_ADDRESSEE.findall(said)]))):
        return True
    return not parties.isdisjoint(stems(" ".join(map("".join, _ONE_OF.findall(said)))))


def _may_be_a_party(stem: str, own: OwnWords) -> bool:
    known = introduction_words()
    is_listed = stem in known.parties or stem in known.others or stem in vocabulary().families
    return (is_listed or bool(_DOER.fullmatch(stem))) and stem not in known.things and not own.has_trade(stem)


def _of_names(names: list[str], said: str, unknown: set[str], *, is_harmless: bool) -> Sense:
    if not all(map(is_a_person, names)):
        return Sense.NAME
    if _OUR_STAFF.search(said):
        return Sense.OURS
    spelt = set(stems(" ".join(names)))
    if unknown - spelt:  # only insiders are called by a first name alone
        is_an_insider = is_harmless and all(map(_is_informal, names)) and bool(_ASKING_FOR.search(said))
        return Sense.PERSON if is_an_insider else Sense.NAME
    if said.rstrip().endswith(".") and not addresses_customers(said):  # a sentence about them, not their card
        return Sense.NAME
    return Sense.PERSON


def _is_informal(name: str) -> bool:
    return " " not in name.replace(" et ", "")


def _proper_names(written: str, own: OwnWords) -> list[str]:
    """Other than the company's and those of towns."""
    known, names, is_prose = introduction_words(), [], len(words(written)) > _LONGEST_NAME

    def is_familiar(word: str) -> bool:
        return len(word) <= _LONGEST_PARTICLE or all(stem in known.familiar or stem in own for stem in stems(word))

    def is_ordinary(word: str) -> bool:
        is_a_noun = is_a_word(word.removesuffix("s")) or word.endswith(_PRACTITIONER)
        return word not in vocabulary().people and (is_prose or is_a_noun)

    for name in CAPITALISED_WORDS.finditer(written):
        spelt = words(name[0])
        if (
            not (strange := list(filterfalse(is_familiar, spelt)))
            or postcodes_of(name[0])
            or postcodes_of(" ".join(strange))
        ):
            continue
        if spelt[0] == "pays" or _BEFORE_A_PLACE.search(written, 0, name.start()):
            continue
        # A capital says nothing at the start of a sentence, or among capitals.
        opens = not words(written[: name.start()].rpartition(":")[2])
        unmarked = spelt if name[0].isupper() else spelt[:1] if opens else []
        if not all(word in unmarked and is_ordinary(word) for word in strange):
            names.append(" ".join(word for word in name[0].split() if not known.inviting.issuperset(stems(word))))
    return names

"""The five regions of French landline numbers, 01 to 05, and the overseas departments' own codes."""

from collections.abc import Iterable

from ...schemas.records import Company
from ..matching.places import department_of, postcodes_of
from ..values.country import country_of
from .records import PhoneFact

_DEPARTMENTS = {
    "+331": "75 77 78 91 92 93 94 95",
    "+332": "14 18 22 27 28 29 35 36 37 41 44 45 49 50 53 56 61 72 76 85",
    "+333": "02 08 10 21 25 39 51 52 54 55 57 58 59 60 62 67 68 70 71 80 88 89 90",
    "+334": "01 03 04 05 06 07 11 13 15 2A 2B 26 30 34 38 42 43 48 63 66 69 73 74 83 84",
    "+335": "09 12 16 17 19 23 24 31 32 33 40 46 47 64 65 79 81 82 86 87",
    "+262": "974 976",
    "+590": "971 977 978",
    "+594": "973",
    "+596": "972",
}
_ZONES: dict[str | None, str] = {code: zone for zone, codes in _DEPARTMENTS.items() for code in codes.split()}


def has_national_phone(company: Company, phones: Iterable[PhoneFact]) -> bool:
    return any(phone.value.startswith(country_of(company.pays).calling_codes) for phone in phones)


def has_landline(phones: Iterable[PhoneFact]) -> bool:
    return any(phone.value[:4] in _DEPARTMENTS for phone in phones)


def phone_elsewhere(company: Company, phones: Iterable[PhoneFact]) -> PhoneFact | None:
    """A landline, if all those given are in other regions than the row. A mobile or an 09 may be anywhere."""
    postcodes = [company.code_postal] if company.code_postal else postcodes_of(company.ville or "")
    ours = {_ZONES.get(department_of(postcode)) for postcode in postcodes} - {None}
    landlines = [phone for phone in phones if phone.value[:4] in _DEPARTMENTS]
    return landlines[0] if ours and landlines and ours.isdisjoint(phone.value[:4] for phone in landlines) else None

"""The demo's made-up companies."""

import tomllib
from pathlib import Path

import msgspec
from stdnum import luhn


class Firm(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    nom: str
    street: str
    code_postal: str
    ville: str
    naf: str
    siret: str = ""
    lesson: str = ""
    listed: bool = True
    legal_name: str | None = None
    closed: bool = False
    site_web: str | None = None  # as typed in the list
    # Its site, if it has one
    site: str | None = None
    brand: str | None = None
    pitch: str = ""
    email: str | None = None
    phone: str | None = None
    facebook: str | None = None
    cms: str | None = None
    script: str | None = None
    colour: str = "#6b7280"
    shows_siren: bool = False
    dated: bool = False
    # Where else it shows up
    in_search: bool = False
    in_open_data: bool = False
    in_directory: bool = False
    parked: str | None = None


def made_up_firms() -> list[Firm]:
    table = tomllib.loads(Path(__file__).with_name("companies.toml").read_text(encoding="utf-8"))
    firms = msgspec.convert(table["company"], list[Firm])
    for number, firm in enumerate(firms):
        siren = _with_check_digit(f"0{2718281 + 1009 * number}")
        firm.siret = _with_check_digit(f"{siren}0001")
    return firms


def _with_check_digit(digits: str) -> str:
    return f"{digits}{luhn.calc_check_digit(digits)}"

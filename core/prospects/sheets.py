"""One printable page a company: who they are, why to call, three questions, and what was seen."""

import base64
import hashlib
import tomllib
from collections.abc import Collection, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import phonenumbers
import polars as pl
from jinja2 import Environment

from ...schemas.call_reasons import CODE_SEPARATOR, PROOF_SEPARATOR
from ..disk.files import replacing
from ..values.country import FRANCE
from .calls import CallList

_FOLDER = Path(__file__).parent
_STYLE = (_FOLDER / "sheets.css").read_text(encoding="utf-8")
SHEETS_STYLE_HASH = f"sha256-{base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}"  # for a CSP
_QUESTIONS: dict[str, list[str]] = tomllib.loads((_FOLDER / "questions.toml").read_text(encoding="utf-8"))
_QUESTIONS_A_SHEET = 3
_ALSO_SEEN = {
    "tech_cms": "Plateforme du site",
    "tech_booking": "Outil de réservation",
    "site_builder": "Site réalisé par",
    "social_facebook": "Facebook",
    "social_instagram": "Instagram",
}


class _Sheet(NamedTuple):
    row: dict[str, Any]
    phone: str | None
    identity: dict[str, str]
    questions: list[str]
    seen: list[str]


def sheets_html(calls: CallList, lines: Collection[int] | None = None) -> Iterator[str]:
    """One standalone document with no script, in pieces. `lines` keeps only the rows with these values of `ligne`."""
    rows = calls.rows if lines is None else calls.rows.filter(pl.col("ligne").is_in(list(lines)))
    source = (_FOLDER / "sheets.html").read_text(encoding="utf-8")
    stream = (
        Environment(autoescape=True, trim_blocks=True)
        .from_string(source)
        .stream(
            sheets=map(_sheet, rows.iter_rows(named=True)),
            style=_STYLE,
            name=calls.manifest.name,
            run_id=calls.manifest.run_id[:8],
            credits=calls.credits,
        )
    )
    stream.enable_buffering(1000)
    return stream


def write_sheets(calls: CallList, path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(sheets_html(calls))


def _sheet(row: dict[str, Any]) -> _Sheet:
    seen = (row["motif_preuve"] or "").split(PROOF_SEPARATOR)
    if also := [f"{label} : {row[name].replace(';', ', ')}" for name, label in _ALSO_SEEN.items() if row[name]]:
        seen.append(" · ".join(also))
    return _Sheet(row, row["telephone"] and as_dialled(row["telephone"]), _identity(row), _questions(row), seen)


def _identity(row: dict[str, Any]) -> dict[str, str]:
    town = " ".join(filter(None, (row["code_postal"], row["ville"])))
    turnover = row["chiffre_affaires"] or ""
    if turnover.isdecimal():
        turnover = f"{int(turnover):,} €".replace(",", "\u202f")
    lines = {
        "Demander": row["dirigeant"],
        "Raison sociale": row["nom_legal"] != row["nom"] and row["nom_legal"],
        "Adresse": ", ".join(filter(None, (row["adresse"], town))),
        "Activité (NAF)": row["naf"],
        "Effectif": row["effectif"],
        "Chiffre d'affaires": turnover and " en ".join(filter(None, (turnover, row["chiffre_affaires_annee"]))),
        "Créée en": (row["date_creation"] or "")[:4],
        "SIRET" if row["siret"] else "SIREN": row["siret"] or row["siren"],
        "Site": row["site_web"],
        "E-mail": row["email"],
    }
    return {label: value for label, value in lines.items() if value}


def _questions(row: dict[str, Any]) -> list[str]:
    by_reason = (_QUESTIONS.get(code, []) for code in (row["motifs"] or "no_site_found").split(CODE_SEPARATOR))
    in_turn = filter(None, chain(*zip_longest(*by_reason), _QUESTIONS["general"]))
    return list(dict.fromkeys(in_turn))[:_QUESTIONS_A_SHEET]


def as_dialled(phone: str) -> str:
    """From France. A cell that the list gave may be no number at all, and is then shown as typed."""
    try:
        number = phonenumbers.parse(phone, FRANCE.code)
    except phonenumbers.NumberParseException:
        return phone
    is_plain = phone.startswith("+") and phonenumbers.is_valid_number(number)
    return phonenumbers.format_out_of_country_calling_number(number, FRANCE.code) if is_plain else phone

"""Recognising existing clients among a run's companies."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl

from ..matching.names import name_key
from ..matching.places import town_key
from ..values.hosts import listing_kind, site_key
from ..values.opposition import NATIONAL_DIGITS
from ..values.urls import host_of, site_url

Row = dict[str, Any]
_NAMES = ("nom", "enseigne", "nom_legal")
_COLUMNS = (*_NAMES, "siren", "site_web", "email", "telephone", "code_postal", "ville")


def are_clients(companies: pl.DataFrame, clients: pl.DataFrame) -> pl.Series:
    """The same SIREN, site, e-mail or phone; or the same name, unless their SIRENs or their places differ."""
    identifiers, by_name = set[str](), defaultdict[str, list[Row]](list)
    for client in _rows(clients):
        identifiers.update(_identifiers(client))
        for name in _names(client):
            by_name[name].append(client)
    return pl.Series(
        (
            not identifiers.isdisjoint(_identifiers(company))
            or any(_may_be(client, company) for name in _names(company) for client in by_name.get(name, ()))
            for company in _rows(companies)
        ),
        dtype=pl.Boolean,
    )


def _rows(frame: pl.DataFrame) -> Iterator[Row]:
    return frame.select(name for name in _COLUMNS if name in frame).iter_rows(named=True)


def _identifiers(row: Row) -> Iterator[str]:
    if row["siren"]:
        yield f"siren {row['siren']}"
    if row["email"]:
        yield row["email"].lower()
    if len(digits := "".join(filter(str.isdigit, row["telephone"] or ""))) >= NATIONAL_DIGITS:
        yield f"phone {digits[-NATIONAL_DIGITS:]}"
    if url := site_url(row["site_web"] or ""):
        # Every page of a social network has the same domain.
        yield url.partition("//")[2].removeprefix("www.").rstrip("/") if listing_kind(host_of(url)) else site_key(url)


def _names(row: Row) -> set[str]:
    return {name_key(row[column], row["ville"]) for column in _NAMES if row.get(column)} - {""}


def _may_be(client: Row, company: Row) -> bool:
    if client["siren"] and company["siren"]:
        return bool(client["siren"] == company["siren"])
    places = [(row["code_postal"], town_key(row["ville"] or "")) for row in (client, company)]
    agreements = [ours == theirs for ours, theirs in zip(*places, strict=True) if ours and theirs]
    return any(agreements) or not agreements

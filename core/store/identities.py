"""Giving a company one ID, however each list describes it, and two companies never the same.

An ID is kept with the traits seen so far. A row takes the ID of its SIRET, or else that of the only company with its
SIREN, or its name and town, whose traits it does not contradict.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
import polars as pl

from ..cells.batch import BARE_SITE, IS_COMPANY, description, ids_of, joined, keys_of, plain
from ..disk.sqlite import AMONG, as_json
from .journal import Journal

_MOST_CANDIDATES = 20  # a name or a SIREN that so many share tells none of them apart


class Traits(NamedTuple):
    siren: str | None
    siret: str | None
    postcode: str | None
    town: str | None
    street: str | None
    site: str | None

    def fits(self, other: "Traits") -> bool:
        agree = [mine == theirs or not (mine and theirs) for mine, theirs in zip(self, other, strict=True)]
        if self.siren and self.siren == other.siren:  # a company may change its site
            return all(agree[:-1])
        # One known by its street and one by its site may be two firms.
        told_apart = {(bool(one.street), bool(one.site)) for one in (self, other)} == {(True, False), (False, True)}
        return all(agree) and not told_apart


class _Row(NamedTuple):
    exact: int
    listed_id: str
    spare_id: str
    by_siret: int | None
    by_siren: int | None
    by_name: int | None
    traits: Traits


def company_ids(journal: Journal, given: pl.DataFrame, registered: pl.DataFrame, *, remember: bool = True) -> pl.Series:
    """For rows as `given`, whose SIREN and SIRET are those of `registered`."""
    numbers = {f"known_{name}": registered[name] for name in ("siren", "siret")}
    rows = given.with_columns(**numbers).with_columns(exact=joined(description(), "siret", *numbers))
    rows = rows.with_columns(key=keys_of(rows["exact"]))
    with journal.transaction() as sql:
        (found,) = sql.execute(
            f"""SELECT group_concat('{{"key":' || key || ',"id":"' || coalesce(same_as, company_id) || '"}}', char(10))
                FROM identities JOIN traits USING (company_id) WHERE key {AMONG}""",
            (as_json(rows["key"].unique().to_list()),),
        ).fetchone()
        schema = {"key": pl.Int64, "id": pl.String}
        known = pl.read_ndjson(found.encode(), schema=schema) if found else pl.DataFrame(schema=schema)
        new = rows.filter(IS_COMPANY).join(known, "key", "anti", maintain_order="left")
        if new.height:
            described = _described(new.unique("key", keep="first", maintain_order=True))
            known = pl.concat([known, pl.DataFrame(_Matcher(sql, described).ids(), schema, orient="row")])
        if not remember:
            sql.rollback()
    ids = rows.join(known.unique("key"), "key", "left", maintain_order="left")
    return ids.select(company_id=pl.coalesce("id", "listed_id")).to_series()


def _described(rows: pl.DataFrame) -> list[_Row]:
    def keys(kind: str, text: pl.Expr) -> list[int | None]:
        texts = rows.select(f"{kind} " + text).to_series()
        return pl.select(pl.when(texts.is_not_null()).then(keys_of(texts.fill_null("")))).to_series().to_list()

    town = plain(pl.col("ville"))
    traits = rows.select("known_siren", "known_siret", "code_postal", town, plain(pl.col("adresse")), BARE_SITE)
    spare_ids = ids_of(rows["exact"])
    # An ID made from a SIRET that proved to be someone else's is theirs.
    is_own = rows["siret"].is_null() | rows["siret"].eq_missing(rows["known_siret"])
    name_and_place = plain(pl.coalesce("nom", "enseigne")) + " " + pl.coalesce(town, "code_postal")
    return list(map(
        _Row, rows["key"].to_list(), rows["listed_id"].zip_with(is_own, spare_ids).to_list(), spare_ids.to_list(),
        keys("siret", pl.col("known_siret")), keys("siren", pl.col("known_siren")), keys("name", name_and_place),
        map(Traits._make, traits.iter_rows()),
    ))  # fmt: skip


class _Matcher:
    def __init__(self, sql: sqlite3.Connection, rows: list[_Row]) -> None:
        self._sql, self._rows = sql, rows
        self._by_key: defaultdict[int | None, list[str]] = defaultdict(list)
        self._traits: dict[str, Traits] = {}
        self._same_as: dict[str, str] = {}
        keys = {key for row in rows for key in (row.by_siret, row.by_siren, row.by_name)}
        for key, id_ in sql.execute(f"SELECT key, company_id FROM identities WHERE key {AMONG}", (as_json(keys),)):
            self._by_key[key].append(id_)
        self._load({id_ for ids in self._by_key.values() for id_ in ids} | {row.listed_id for row in rows})
        self._load(self._same_as.values())

    def _load(self, ids: Iterable[str]) -> None:
        query = f"SELECT company_id, traits, same_as FROM traits WHERE company_id {AMONG}"
        for id_, traits, same_as in self._sql.execute(query, (as_json(list(ids)),)).fetchall():
            self._traits[id_] = msgspec.json.decode(traits, type=Traits)
            if same_as:
                self._same_as[id_] = same_as

    def ids(self) -> list[tuple[int, str]]:
        """The ID of each row's exact key, now on record."""
        ids, links = [], []
        for row in self._rows:
            id_ = self._id_of(row)
            ids.append((row.exact, id_))
            known = self._traits.get(id_)
            self._traits[id_] = (
                Traits._make(a or b for a, b in zip(known, row.traits, strict=True)) if known else row.traits
            )
            for key in filter(None, (row.by_siret, row.by_siren, row.by_name)):
                if len(sharing := self._by_key[key]) < _MOST_CANDIDATES and id_ not in sharing:
                    sharing.append(id_)
                    links.append((key, id_))
        insert = """INSERT OR REPLACE INTO {}
                    SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"""
        self._sql.execute(insert.format("identities"), (as_json(sorted(ids + links)),))
        traits = sorted({id_: self._traits[id_] for _, id_ in ids}.items())
        self._sql.execute(insert.format("traits (company_id, traits)"), (as_json(traits),))
        return ids

    def _id_of(self, row: _Row) -> str:
        likely = self._likely_id(row)
        if not (row.by_siret and (sure := self._by_key[row.by_siret])):
            return likely or (row.spare_id if row.listed_id in self._traits else row.listed_id)
        if likely and likely != sure[0] and not self._traits[likely].siret:  # it was listed before its SIRET was known
            self._same_as[likely] = sure[0]
            self._sql.execute("UPDATE traits SET same_as = ? WHERE company_id = ?", (sure[0], likely))
            self._sql.execute("UPDATE corrections SET company_id = ? WHERE company_id = ?", (sure[0], likely))
        return sure[0]

    def _likely_id(self, row: _Row) -> str | None:
        described_so = [row.listed_id] if row.listed_id in self._traits else []
        for candidates in (described_so, self._by_key.get(row.by_siren), self._by_key.get(row.by_name)):
            if candidates and len(candidates) < _MOST_CANDIDATES:
                ids = {self._same_as.get(id_, id_) for id_ in candidates}
                if len(fitting := [id_ for id_ in ids if row.traits.fits(self._traits[id_])]) == 1:
                    return fitting[0]
        return None

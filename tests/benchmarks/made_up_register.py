"""Stock files with the size and skew of the real register, and a list to match against them. Every name is made up."""

import shutil
from itertools import product
from random import Random

import polars as pl

from siteproof.core.matching.places import city_of
from siteproof.core.matching.places.table import communes

UNITS = 30_000_000
SLICE = 500_000
SYLLABLES = [
    "".join(parts)
    for parts in product([*"bcdfglmnprstv", "ch", "br", "tr"], [*"aeiou", "ou", "ai"], ["", "", "n", "r", "l"])
]
TRADES = ["BOULANGERIE", "GARAGE", "HOTEL", "RESTAURANT", "PHARMACIE", "TRANSPORTS", "ASSOCIATION", "CABINET", "AUTO"]
ACTIVITIES = ["68.20B", "68.20A", "70.22Z", "56.10A", "43.21A", "96.02A", "10.71C", "45.20A", "55.10Z", "62.01Z"]
CITY_SHARES = {"75056": 0.10, "13055": 0.017, "69123": 0.015}  # Paris: 220,000 establishments a postcode


def made_up_words(count, seed):
    """Built from few syllables, so that one-letter neighbours are dense."""
    rng, words = Random(seed), {}
    while len(words) < count:
        words["".join(rng.choices(SYLLABLES, k=rng.choice([2, 2, 3, 3, 3, 4]))).upper()] = None
    return pl.Series(list(words))


def chance(salt, of="id"):
    return (pl.col(of).hash(salt) % 1_000_000_007) / 1_000_000_007


def zipf(count, flatness, draw):
    """A rank below `count`. The first one's share is about 1 / (flatness * ln(count / flatness))."""
    return (flatness * ((count + flatness) / flatness) ** draw - flatness).cast(pl.UInt32).clip(0, count - 1)


def pick(words, flatness, salt):
    return pl.lit(pl.Series(words)).gather(zipf(len(words), flatness, chance(salt)))


def with_check_digit(number, length):
    digits = [number // 10**place % 10 for place in range(length)]
    total = sum(digit if place % 2 else digit * 2 - digit // 5 * 9 for place, digit in enumerate(digits))
    return (number * 10 + (10 - total % 10) % 10).cast(pl.String).str.zfill(length + 1)


def day(salt):
    return (4000 + chance(salt).sqrt() * 16700).cast(pl.Int32).cast(pl.Date)


def place_table():
    """A million rows, in which each commune has its share of the register."""
    towns = list({commune.code: commune for commune in communes()}.values())
    Random(0).shuffle(towns)
    towns.sort(key=lambda commune: -len(commune.postcodes))
    rows = []
    for city, share in CITY_SHARES.items():
        districts = [commune for commune in towns if city_of(commune.code) == city]
        rows += districts * int(share * 1e6 / len(districts))
    for rank, commune in enumerate(commune for commune in towns if city_of(commune.code) not in CITY_SHARES):
        rows += [commune] * int(105_000 / (rank + 8))
    cells = [(commune.code, commune.postcodes[0], commune.town.upper()) for commune in rows]
    return pl.DataFrame(cells, ["commune", "postcode", "town"], orient="row")


class Generator:
    def __init__(self):
        self.first_names, self.surnames = made_up_words(20_000, 1), made_up_words(900_000, 2)
        self.words, self.places = made_up_words(2_500_000, 3), place_table()

    def business_name(self, salt):
        return pl.concat_str(
            pl.when(chance(salt) < 0.25).then(pick(TRADES, 3, salt + 1)),
            pl.when(chance(salt + 2) < 0.3).then(pick(["LE", "LA", "LES", "DU", "DE LA"], 3, salt + 3)),
            pl.when(chance(salt + 4) < 0.65).then(pick(self.words, 10, salt + 5)),
            pick(self.words, 3000, salt + 6),
            separator=" ",
            ignore_nulls=True,
        )

    def units(self, first, last, step):
        person, hidden = chance(1) < 0.56, chance(2) < 0.06
        form = pl.when(chance(3) < 0.15).then(pl.lit("SCI ")).when(chance(3) < 0.22).then(pl.lit("SARL "))

        def personal(name):
            return pl.when(person & hidden).then(pl.lit("[ND]")).when(person).then(name)

        return pl.DataFrame({"id": pl.int_range(first, last, eager=True)}).select(
            "id",
            siren=with_check_digit(30_000_000 + pl.col("id") * step, 8),
            statutDiffusionUniteLegale=pl.when(person & hidden).then(pl.lit("P")).otherwise(pl.lit("O")),
            dateCreationUniteLegale=day(4),
            sigleUniteLegale=pl.when(~person & (chance(5) < 0.12)).then(pick(self.words, 9000, 6).str.head(4)),
            prenomUsuelUniteLegale=personal(pick(self.first_names, 8, 7)),
            nomUniteLegale=personal(pick(self.surnames, 30, 8)),
            nomUsageUniteLegale=pl.when(chance(9) < 0.2).then(personal(pick(self.surnames, 30, 10))),
            denominationUniteLegale=pl.when(~person).then(form.otherwise(pl.lit("")) + self.business_name(20)),
            trancheEffectifsUniteLegale=pick(["NN", "00", "01", "02", "03", "11", "12", "21"], 0.05, 11),
            etatAdministratifUniteLegale=pl.when(chance(12) < 0.52).then(pl.lit("A")).otherwise(pl.lit("C")),
            categorieJuridiqueUniteLegale=pl.when(person).then(1000).when(chance(3) < 0.15).then(6540).otherwise(5499),
            activitePrincipaleUniteLegale=pick(ACTIVITIES, 5, 13),
            nomenclatureActivitePrincipaleUniteLegale=pl.lit("NAFRev2"),
        )

    def establishments(self, units):
        chain = pl.when(chance(30) < 0.0005).then(zipf(9000, 0.002, chance(31))).otherwise(0)
        count = 1 + (chance(32) < 0.27) + (chance(32) < 0.06) * 2 + chain
        rows = units.with_columns(rank=pl.int_ranges(count)).explode("rank")
        rows = rows.with_columns(unit="id", id=pl.col("id") * 10_000 + pl.col("rank"))
        head = pl.col("rank") == 0
        spot = pl.when(head | (chance(33) < 0.35)).then(chance(34, "unit")).otherwise(chance(35))
        place = self.places[rows.select((spot * self.places.height).cast(pl.UInt32)).to_series()]
        is_open = (pl.col("etatAdministratifUniteLegale") == "A") & (head | (chance(36) < 0.25))
        hidden = pl.col("statutDiffusionUniteLegale") == "P"
        return rows.select(
            "siren",
            siret=with_check_digit(pl.col("siren").cast(pl.Int64) * 10_000 + pl.col("rank") + 1, 13),
            statutDiffusionEtablissement="statutDiffusionUniteLegale",
            etablissementSiege=head,
            complementAdresseEtablissement=pl.when(chance(37) < 0.15).then("ZA " + pick(self.words, 50, 38)),
            numeroVoieEtablissement=(1 + zipf(300, 8, chance(39))).cast(pl.String),
            typeVoieEtablissement=pick(["RUE", "AVENUE", "ROUTE", "CHEMIN", "BOULEVARD", "PLACE"], 0.7, 40),
            libelleVoieEtablissement=pl.when(hidden)
            .then(pl.lit("[ND]"))
            .otherwise(pick(self.first_names, 8, 41) + " " + pick(self.surnames, 5, 42)),
            codePostalEtablissement=place["postcode"],
            libelleCommuneEtablissement=place["town"],
            codeCommuneEtablissement=place["commune"],
            dateDebut=day(43),
            etatAdministratifEtablissement=pl.when(is_open).then(pl.lit("A")).otherwise(pl.lit("F")),
            enseigne1Etablissement=pl.when(~hidden & (chance(44) < 0.13)).then(self.business_name(50)),
            denominationUsuelleEtablissement=pl.when(~hidden & (chance(45) < 0.1)).then(self.business_name(60)),
            activitePrincipaleEtablissement="activitePrincipaleUniteLegale",
            nomenclatureActivitePrincipaleEtablissement=pl.lit("NAFRev2"),
        )


def respelled(row, rng):
    name = row["denominationUniteLegale"] or " ".join(
        rng.sample([row["prenomUsuelUniteLegale"], row["nomUsageUniteLegale"] or row["nomUniteLegale"]], 2)
    )
    at = rng.randrange(1, len(name) - 1)
    return rng.choice([
        name, name.title(), f"{name} - Agence de {row['libelleCommuneEtablissement']}", f"Ets {name}",
        row["enseigne1Etablissement"] or name, name[:at] + name[at + 1 :],
    ])  # fmt: skip


def generate(folder, scale, list_rows):
    """One listed row in five is a company left out of the stock files, for which any answer is wrong."""
    generator, rng, listed = Generator(), Random(4), []
    parts, count = folder / "parts", int(UNITS * scale)
    parts.mkdir(parents=True, exist_ok=True)
    for first in range(0, count, SLICE):
        units = generator.units(first, min(first + SLICE, count), 2 * UNITS // count)
        sites = generator.establishments(units)
        usable = sites.filter(etatAdministratifEtablissement="A", statutDiffusionEtablissement="O")
        asked = usable.sample(-(-list_rows * units.height // count), seed=first).join(units, "siren")
        absent = set(asked["siren"][::5])
        listed += [
            (
                respelled(row, rng),
                row["libelleCommuneEtablissement"].title(),
                row["siren"] not in absent and row["siren"],
            )
            for row in asked.iter_rows(named=True)
        ]
        for name, table in (("StockUniteLegale", units.drop("id")), ("StockEtablissement", sites)):
            table.filter(~pl.col("siren").is_in(absent)).write_parquet(parts / f"{name}-{first:09}", compression="lz4")
    for name in ("StockUniteLegale", "StockEtablissement"):
        stock = pl.scan_parquet(sorted(parts.glob(f"{name}-*")))
        stock.sink_parquet(folder / f"{name}.parquet", compression="snappy", row_group_size=122_880)
    shutil.rmtree(parts)
    rng.shuffle(listed)
    rows = [(name, town, siren or None) for name, town, siren in listed[:list_rows]]
    pl.DataFrame(rows, dict.fromkeys(["nom", "ville", "expected"], pl.String), orient="row").write_csv(
        folder / "list.csv"
    )
